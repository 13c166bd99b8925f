import DocwatchHistory
import DocwatchService
import DocwatchStorage
import DocwatchSystem
import DocwatchWatcher
import DocwatchWorkspace
import FoundationEssentials

extension Command {
  static let doctor: Command = Command(
    name: "doctor", summary: "Check the limits, the filesystem and the state", operands: "",
    operandCount: 0...0, options: [.json],
    details: """
      Checks the kernel's limits, what the folder's filesystem can do, the daemon, and every history
      in full, and says how to mend what is wrong. The exit status is 1 if anything is.

      To try the filesystem it makes two temporary files in the folder. It also clears up after saves
      that were killed there, and keeps any edit that they had moved aside as a conflict copy. From a damaged
      history it salvages what can be read.
      """,
    example: "-C ~/Notes", run: runDoctor)

  private static func runDoctor(_ invocation: Invocation) throws -> ExitStatus {
    let folder = try Invocation.resolved(invocation.container())
    let findings =
      try Finding.ofLimits(in: folder) + Finding.ofFilesystem(in: folder)
      + Finding.ofLeftovers(in: folder) + Finding.ofState()
    for finding in findings {
      let mark = Terminal.output.paint(
        finding.fix == nil ? "ok     " : "problem", finding.fix == nil ? .green : .red)
      let fix: StyledText = finding.fix.map { "\n         \($0)" } ?? ""
      invocation.report("\(mark)  \(finding.text)\(fix)") { line in
        line.add("check", finding.check)
        line.add("ok", finding.fix == nil)
        line.add("message", finding.text)
        line.add("fix", finding.fix)
      }
    }
    return findings.allSatisfy { $0.fix == nil } ? .done : .found
  }
}

private struct Finding {
  let check: String
  let text: String
  /// Nil if all is well.
  var fix: String?

  static func ofLimits(in folder: BytePath) throws -> [Finding] {
    let files = try DirectoryWatcher(listing: folder, ignoring: IgnoreRules().placed(in: folder))
      .files()
    let folders = Set(files.map(\.bytePath.parent) + [""]).count
    // Other programs of the same user draw on these too.
    return [
      ("max_user_watches", 2 * folders + 1024), ("max_user_instances", 32),
      ("max_queued_events", 4096),
    ]
    .compactMap { name, wanted in
      guard let text = try? BytePath("/proc/sys/fs/inotify/\(name)").contents(limit: 64),
        let limit = Int(String(decoding: text.dropLast(), as: UTF8.self))
      else { return nil }
      return Finding(
        check: name, text: "fs.inotify.\(name) is \(limit); this folder wants \(wanted).",
        fix: limit >= wanted
          ? nil : "As root: sysctl fs.inotify.\(name)=\(4 * wanted), and put that in /etc/sysctl.d."
      )
    }
  }

  static func ofFilesystem(in folder: BytePath) -> [Finding] {
    let move =
      "Saves work, with weaker guarantees. For the full ones, use a local disk with ext4, XFS or Btrfs."
    do {
      let can = try FolderAbilities(of: folder)
      return [
        ("events", can.isLocal, "tells of every change", "is remote or FUSE, so it is polled"),
        ("exchange", can.exchanges, "can exchange two files", "cannot exchange two files"),
        (
          "leases", can.showsWriters, "shows whether a file has a writer",
          "does not show whether a file has a writer"
        ),
      ].map { check, isSo, good, bad in
        Finding(
          check: check, text: "The filesystem of \(folder) \(isSo ? good : bad).",
          fix: isSo ? nil : move)
      }
    } catch {
      let text = DocwatchError(cannot: "write in", folder, error).description
      return [
        Finding(
          check: "writable", text: text,
          fix: "Documents there cannot be saved; check its owner, mode and free space.")
      ]
    }
  }

  static func ofLeftovers(in folder: BytePath) throws -> [Finding] {
    let editor =
      (try? Workspace(folder))?.editor ?? FileEditor(DiskStore(), warn: Terminal.errors.warn)
    return try editor.recoverLeftovers(under: folder).compactMap { recovery in
      let text =
        recovery.warning?.description
        ?? "Removed \(recovery.leftover), which a killed save had left."
      return switch recovery.outcome {
      case .inUse: nil
      case .removed: Finding(check: "leftover", text: text)
      case .kept: Finding(check: "leftover", text: text, fix: "See `docwatch resolve`.")
      case .locked, .failed:
        Finding(
          check: "leftover", text: text,
          fix: "It may hold an edit. Run this again once that is mended.")
      }
    }
  }

  static func ofState() -> [Finding] {
    guard let state = Places.state else {
      return [
        Finding(
          check: "state", text: "There is no state folder, so no history.",
          fix: "Set HOME or XDG_STATE_HOME.")
      ]
    }
    let isShared = (state.permissions ?? 0) & 0o077 != 0
    var findings = [
      Finding(
        check: "state",
        text: "The state folder \(state) is \(isShared ? "open to other users" : "private").",
        fix: isShared ? "Run chmod 700 on it." : nil)
    ]
    let records = ContainerRecord.all(in: state) {
      findings.append(
        Finding(
          check: "record", text: $0.description,
          fix: "Until then its folder is not recorded."))
    }
    findings += FileStorage.documentsWithUnsavedEdits(in: state).map {
      Finding(
        check: "unsaved", text: "An edit of \($0) could not be saved.",
        fix: "Open it in its app again, which merges the edit.")
    }
    return findings + records.flatMap(ofHistory)
      + ofDaemon(in: state, isNeeded: records.contains(where: \.isRegistered))
  }

  private static func ofHistory(_ record: ContainerRecord) -> [Finding] {
    let store = HistoryStore(record, warn: Terminal.errors.warn)
    var findings: [Finding] = []
    let faults: [String]
    do {
      if store.exists { try store.setAsideIfUnsound() }
      findings = try store.damagedStores.map { damaged throws(DocwatchError) in
        try ofDamaged(damaged, in: store)
      }
      guard store.exists else { return findings }
      faults = try store.check(progress: ProgressLine.show)
    } catch {
      return findings + [
        Finding(
          check: "history", text: "\(error)",
          fix: "It is left as it is until that is mended.")
      ]
    }
    let verdict =
      faults.isEmpty
      ? "is sound"
      : "is damaged: " + faults.prefix(3).joined(separator: "; ")
    findings.append(
      Finding(
        check: "history", text: "The history of \(record.root) \(verdict).",
        fix: faults.isEmpty
          ? nil : "Other versions may still be read. To start afresh, move \(store.folder) away."))
    return findings
  }

  private static func ofDamaged(_ damaged: BytePath, in store: HistoryStore) throws(DocwatchError)
    -> Finding
  {
    guard store.unsalvagedStores.contains(damaged) else {
      return Finding(
        check: "damaged",
        text: "The damaged history in \(damaged) has been salvaged, and can be deleted.")
    }
    ProgressLine.show(WorkProgress("Salvaging a damaged history"))
    let salvaged = try store.salvage(damaged)
    let losses = [
      salvaged.lostVersions > 0 ? " It has lost \(salvaged.lostVersions.counting("version"))." : "",
      salvaged.hasUnreadableParts ? " Parts of it cannot be read." : "",
    ]
    return Finding(
      check: "damaged",
      text:
        "Salvaged \(salvaged.versions.counting("version")) from the damaged history in \(damaged).\(losses.joined())",
      fix: "Look at `docwatch log`, then delete that folder.")
  }

  private static func ofDaemon(in state: BytePath, isNeeded: Bool) -> [Finding] {
    let restart = "Run `docwatch daemon stop`, then `docwatch daemon start`."
    do {
      guard let status = try DaemonControl(stateFolder: state).status() else {
        return [
          Finding(
            check: "daemon", text: "The daemon is not running.",
            fix: isNeeded ? "Run `docwatch daemon start`." : nil)
        ]
      }
      let running = Finding(
        check: "daemon", text: "The daemon is running, in release \(status.release).",
        fix: status.release == Release.version ? nil : restart)
      return [running]
        + status.containers.flatMap { [$0.warning, $0.syncWarning] }.compactMap { warning in
          warning.map {
            Finding(check: "watching", text: $0, fix: "The daemon catches up once that is mended.")
          }
        }
    } catch {
      return [Finding(check: "daemon", text: error.description, fix: restart)]
    }
  }
}
