import Glibc

/// The baselines' save, in as few system calls as it can be: write beside the file, and rename.
func replace(_ path: String, with text: String, durably: Bool) {
  let temporary = path + ".tmp"
  let file = open(temporary, O_WRONLY | O_CREAT | O_TRUNC, 0o644)
  var text = text
  precondition(text.withUTF8 { write(file, $0.baseAddress, $0.count) == $0.count })
  if durably { precondition(fsync(file) == 0) }
  close(file)
  precondition(rename(temporary, path) == 0)
  guard durably, let slash = path.lastIndex(of: "/") else { return }
  let folder = open(String(path[..<slash]), O_RDONLY | O_DIRECTORY)
  precondition(fsync(folder) == 0)
  close(folder)
}
