import DocwatchEngine
import DocwatchMerge
import DocwatchService
import DocwatchSystem
import FoundationEssentials

extension Option {
  fileprivate static let format: Option = Option(
    name: "--format", argument: .one("FORMAT"),
    summary: "text, json or binary (default: json for .json and .jsonc, else text)")
  fileprivate static let name: Option = Option(
    name: "--name", argument: .one("PATH"), summary: "Choose the format by this name's extension")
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
      Merges text by lines and then by words, and JSON by key. Where the edits overlap, it prints
      markers as git does and exits with 1.

      As a git merge driver: docwatch merge --name %P --output %A %O %A %B
      """,
    run: runMerge)

  private static func runMerge(_ invocation: Invocation) throws -> ExitStatus {
    let paths = invocation.operands.map((invocation[.directory] ?? "").appending)
    let (kind, limit) = (try kind(invocation), try invocation.size(.sizeLimit) ?? 64 << 20)
    let versions = try paths.map { path in
      do {
        return try path.contents(limit: limit, as: [UInt8].self)
      } catch {
        throw DocwatchError(cannot: "read", path, error)
      }
    }
    let result: (bytes: [UInt8], conflicts: Int)
    do {
      // A merge driver's files have random names.
      let labels = invocation.has(.name) ? ("ours", "theirs") : ("\(paths[1])", "\(paths[2])")
      result = try FileMerge.merge(
        base: versions[0], ours: versions[1], theirs: versions[2], as: kind, labels: labels)
    } catch {
      throw DocwatchError(.undecodable, cannot: "merge", invocation[.name] ?? paths[1], "\(error)")
    }

    let output = invocation[.output].map((invocation[.directory] ?? "").appending)
    if let output { try write(Data(result.bytes), to: output) }
    if invocation.has(.json) {
      var line = JSONLine()
      line.add("conflicts", result.conflicts)
      if output == nil { line.add("content", bytes: result.bytes) }
      Terminal.output.write(line.text)
    } else {
      if output == nil { Terminal.output.write(content: result.bytes) }
      if result.conflicts > 0 {
        Terminal.errors.report("\(result.conflicts.counting("conflict")).")
      }
    }
    return result.conflicts == 0 ? .done : .found
  }

  private static func kind(_ invocation: Invocation) throws(UsageError) -> FileMerge.Kind {
    let names = invocation[.name].map { [$0] } ?? invocation.operands
    let isJSON = names.contains { FileMerge.Kind(of: $0) == .json }
    switch invocation[.format] ?? (isJSON ? "json" : "text") {
    case "text": return .text
    case "json": return .json
    case "binary": return .binary
    case let other: throw UsageError("There is no format '\(other)'.", in: invocation.command)
    }
  }

  /// The output is often one of the inputs, so a failure must leave it whole.
  private static func write(_ content: Data, to path: BytePath) throws(DocwatchError) {
    do {
      try path.absolute().replace(with: content)
    } catch {
      throw DocwatchError(cannot: "write", path, error)
    }
  }
}
