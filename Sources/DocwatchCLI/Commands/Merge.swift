import DocwatchEngine
import DocwatchFormats
import DocwatchMerge
import DocwatchStorage
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

extension Option {

  fileprivate static let name: Option = Option(
    name: "--name", argument: .one("PATH"), summary: "Choose the format by this name")
  fileprivate static let output: Option = Option(
    name: "--output", short: "-o", argument: .one("FILE"),
    summary: "Write the result there, not to standard output")
  fileprivate static let sizeLimit: Option = Option(
    name: "--size-limit", argument: .one("BYTES"), summary: "Refuse larger files (default 64 MiB)")
}

extension Command {
  static let merge: Command = Command(
    name: "merge", summary: "Merge two edits of a file", operands: "BASE OURS THEIRS",
    operandCount: 3...3, options: [.format, .name, .output, .sizeLimit, .json],
    details: """
      Merges text by lines and then by words, and JSON, TOML, YAML, INI, .env and front matter by
      key. Where the edits overlap, it prints markers as git does and exits with 1.

      FORMAT is json, toml, yaml, ini, env, markdown, lines, csv, text, binary, newest or never.

      As a git merge driver: docwatch merge --name %P --output %A %O %A %B
      """,
    example: "base.md ours.md theirs.md -o merged.md", run: runMerge)

  private static func runMerge(_ invocation: Invocation) throws -> ExitStatus {
    let paths = invocation.operands.map((invocation[.directory] ?? "").appending)
    let output = invocation[.output].map((invocation[.directory] ?? "").appending)
    var (syntax, limit) = (
      try syntax(invocation, of: paths), try invocation.size(.sizeLimit) ?? 64 << 20
    )
    let statuses = paths.map { try? FileStatus(of: $0, followLinks: true) }
    // After a refusal git would leave one side in the work tree, with nothing to show the conflict.
    let isDriver = paths.allSatisfy { $0.name.text.hasPrefix(".merge_file_") }
    if isDriver, let largest = statuses.compactMap({ $0?.size }).max(), largest > limit {
      Terminal.errors.report("The file is past the size limit, so all that differs is a conflict.")
      (syntax, limit) = (FileSyntax(.never), largest)
    }
    let versions = try paths.map { path in
      do {
        return try read(path, limit: limit)
      } catch {
        throw DocwatchError(cannot: "read", path, error)
      }
    }
    var options = MergeOptions()
    // A merge driver's files have random names, and were all written just now.
    options.markers =
      invocation.has(.name)
      ? ConflictMarkers(mine: "ours", theirs: "theirs")
      : ConflictMarkers(mine: "\(paths[1])", theirs: "\(paths[2])")
    if !isDriver, let ours = statuses[1]?.stamp.modified, let theirs = statuses[2]?.stamp.modified,
      ours != theirs
    {
      options.isMineNewer = ours > theirs
    }
    var merged = syntax.merge(versions, options: options)
    var status = ExitStatus.done
    if let output, !isStandardOutput(output) {
      let inputs = paths.indices.filter { paths[$0].canonical() == output.canonical() }
      let result = try save(output, sizeLimit: limit) { current in
        // The output is often one of the inputs, which may have been edited since it was read.
        if let current = current.map([UInt8].init),
          inputs.contains(where: { versions[$0] != current })
        {
          merged = syntax.merge(
            versions.indices.map { inputs.contains($0) ? current : versions[$0] }, options: options)
        }
        return Data(merged.bytes)
      }
      status = invocation.report(result, of: output, shown: \.self, nil) {
        $0.add("conflicts", merged.conflicts)
      }
    } else if invocation.has(.json) {
      var line = JSONLine()
      line.add("conflicts", merged.conflicts)
      line.add("content", bytes: merged.bytes)
      Terminal.output.write(line)
    } else {
      Terminal.output.write(content: merged.bytes)
    }
    if merged.conflicts > 0, !invocation.has(.json) {
      Terminal.errors.report("\(merged.conflicts.counting("conflict")).")
    }
    return merged.conflicts == 0 ? status : .found
  }

  /// Without `--name`, by the first of ours, theirs and the base whose name tells.
  private static func syntax(_ invocation: Invocation, of paths: [BytePath]) throws -> FileSyntax {
    let names =
      invocation[.name].map { [(invocation[.directory] ?? "").appending($0)] } ?? [
        paths[1], paths[2], paths[0],
      ]
    let syntaxes = try names.map(invocation.syntax)
    return syntaxes.first { $0.kind != .text } ?? syntaxes[0]
  }

  /// A half-written input would merge as a deletion, so its writer is waited for.
  private static func read(_ path: BytePath, limit: Int) throws -> [UInt8] {
    if try FileStatus(of: path, followLinks: true).kind == .file,
      let reading = try DiskStore(sizeLimit: limit).read(path.absolute())
    {
      return [UInt8](reading.content)
    }
    return try path.contents(limit: limit, as: [UInt8].self)
  }

  /// To a save, this process would look like another program that is still writing the file.
  private static func isStandardOutput(_ path: BytePath) -> Bool {
    let identities = [path, "/proc/self/fd/1"].map {
      try? FileStatus(of: $0, followLinks: true).identity
    }
    return identities[0] != nil && identities[0] == identities[1]
  }

  /// `sizeLimit` is for each input. A result with markers can hold two of them and more.
  private static func save(_ path: BytePath, sizeLimit: Int, _ change: @escaping SafeSave.Change)
    throws -> SaveResult
  {
    do {
      // Links are followed once: /dev/fd/3 would lead to the old file after the exchange.
      let file = try path.absolute().followingLinks()
      // A folder that is missing is more likely a slip than meant.
      try FileStatus(of: file.parent, followLinks: true).require(.folder)
      try (try? FileStatus(of: file))?.require(.file)
      return try FileEditor(DiskStore(sizeLimit: 8 * sizeLimit), warn: Terminal.errors.warn).save(
        file, as: .merge, undo: .ifRecorded, change)
    } catch {
      throw DocwatchError(cannot: "write", path, error)
    }
  }
}
