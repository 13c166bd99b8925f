import DocwatchHistory
import DocwatchSystem
import DocwatchWorkspace
import FoundationEssentials

extension Invocation {
  private static let longestCheckpointName: Int = 200

  /// Throws for a name that would be read as something else where it is used.
  func newCheckpointName(_ word: BytePath) throws(UsageError) -> String {
    let name = word.text
    let fault: String? =
      if name.isEmpty || name.count > Self.longestCheckpointName {
        "must have 1 to \(Self.longestCheckpointName) characters"
      } else if name != word.description || name.hasPrefix("-") {
        "must be printable, without a backslash, and not start with a dash"
      } else if Int(name) != nil || Date(phrase: name, now: Date()) != nil {
        "must not read as a version or a time"
      } else {
        nil
      }
    if let fault {
      throw UsageError("'\(word)' will not do: a checkpoint's name \(fault).", in: command)
    }
    return name
  }

  func checkpoint(_ name: BytePath, in workspace: Workspace) throws -> Checkpoint {
    guard let checkpoint = try workspace.checkpoint(named: name.text) else {
      throw UsageError(
        unknown: "checkpoint", name, among: try workspace.checkpoints().map(\.name), in: command)
    }
    return checkpoint
  }

  /// The command line that undoes it, from where this one was given.
  func undoCommand(for checkpoint: Checkpoint, in workspace: Workspace) -> String {
    let isHere =
      !has(.directory) && !has(.app) && (try? Self.resolved(container())) == workspace.folder
    let place = isHere ? [] : ["-C", workspace.folder.text]
    return (["docwatch"] + place + ["undo", checkpoint.name]).map(\.asShellWord).joined(
      separator: " ")
  }

  func sayHowToUndo(_ checkpoint: Checkpoint, in workspace: Workspace) {
    if !has(.json) {
      Terminal.output.write("To take this back: \(undoCommand(for: checkpoint, in: workspace))\n")
    }
  }
}
