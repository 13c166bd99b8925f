import DocwatchHistory
import DocwatchService
import DocwatchSystem

extension Option {
  fileprivate static let purge: Option = Option(
    name: "--purge", summary: "Erase its history for good")
}

extension Command {
  static let remove: Command = Command(
    name: "remove", summary: "Have the daemon stop watching a folder", operands: "[DIR]",
    operandCount: 0...1, options: [.purge, .json],
    details:
      "The folder's files are not touched. Its history stays and can be read, unless --purge is given.",
    example: "~/Notes --purge", run: runRemove)

  private static func runRemove(_ invocation: Invocation) throws -> ExitStatus {
    let (root, purges) = (try Invocation.resolved(invocation.folder()), invocation.has(.purge))
    var record = try ContainerRecord(root, in: Places.requireState())
    guard record.isRegistered || (purges && record.isStored) else {
      throw DocwatchError(.notFound, cannot: "remove", root, "it is not registered")
        .adding("`docwatch daemon status` lists the folders that are.")
    }
    guard record.sync == nil || (try? FileStatus(of: root)) == nil else {
      throw DocwatchError(
        .busy, cannot: "remove", root, "sync is enabled; run `docwatch sync disable` first")
    }
    record.sync = nil
    try record.unregister(warn: Terminal.errors.warn)
    let store = HistoryStore(record, warn: Terminal.errors.warn)
    if purges { try store.purge() }
    let fate = purges ? "is erased" : "stays in \(store.folder); --purge erases it"
    invocation.report("No longer watching \(root). Its history \(fate).") { line in
      line.add("container", bytes: root.bytes)
      line.add("purged", purges)
    }
    return .done
  }
}
