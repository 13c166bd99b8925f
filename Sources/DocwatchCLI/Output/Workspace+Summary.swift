import DocwatchHistory
import DocwatchService
import DocwatchSystem
import DocwatchWorkspace

extension Workspace {
  /// What `status` and `add` say of the daemon and the history.
  func summary(daemon presence: DaemonPresence) throws -> (
    rows: [(String, String)], add: (inout JSONLine) -> Void
  ) {
    let watch = presence.watch
    let isDaemonSilent = if case .silent = presence { true } else { false }
    let versions = store.exists ? try store.read { try $0.versionCount() } : nil
    let (space, links) =
      store.exists
      ? try store.read { (try $0.spaceReport(), try $0.linkedFolders().map(shown)) } : (nil, [])
    let (size, limits) = (store.sizeOnDisk, record.limits)
    let days = Int(limits.age / .seconds(86400))
    let daemon =
      watch.map { $0.warning == nil ? "watching" : "running, but cannot record this folder" }
      ?? (isDaemonSilent ? "running, but does not answer. `docwatch daemon stop` stops it." : nil)
      ?? (record.isRegistered
        ? "not running, so only docwatch commands and apps record changes. `docwatch daemon start` starts it."
        : "not watching this folder. `docwatch add` registers it.")
    var rows = [
      ("Daemon", daemon),
      (
        "History",
        versions.map { "\($0.counting("version")), \(size.asSize), in \(store.folder)" } ?? "none"
      ),
    ]
    if versions != nil {
      rows.append(
        (
          "Limits",
          "\(days.counting("day")), \(limits.size.asSize) in all, \(limits.fileSize.asSize) a file"
            + (record.keepsAll ? ", never thinned" : "")
        ))
    }
    rows += space?.rows(in: self) ?? []
    if record.usesGitignore { rows.append(("Ignored", "what .gitignore names, too")) }
    if !links.isEmpty {
      let named =
        links.prefix(5).map(\.description)
        + (links.count > 5 ? ["and \(links.count - 5) more"] : [])
      rows.append(
        ("Left out", "links to folders are not followed: " + named.joined(separator: ", ")))
    }
    if record.sync != nil { rows.append(("Sync", watch?.syncWarning ?? "enabled")) }
    rows += store.unsalvagedStores.map {
      ("Damaged", "an earlier history was set aside as \($0). `docwatch doctor` salvages it.")
    }
    let history = versions.map { versions in
      JSONLine { line in
        line.add("path", bytes: store.folder.bytes)
        line.add("size", size)
        line.add("versions", versions)
        line.add("keep_days", days)
        line.add("max_size", limits.size)
        line.add("max_file_size", limits.fileSize)
        line.add("keep_all", record.keepsAll)
        line.add("gitignore", record.usesGitignore)
        line.add("limit", space?.json(in: self))
      }
    }
    return (
      rows,
      { [record] line in
        line.add("registered", record.isRegistered)
        line.add("watched", watch != nil && watch?.warning == nil)
        line.add("warning", watch?.warning ?? watch?.syncWarning)
        line.add("history", history)
        line.add("linked_folders", paths: links)
      }
    )
  }
}

extension SpaceReport {
  fileprivate func rows(in workspace: Workspace) -> [(String, String)] {
    var lines = [
      limitedAt.map {
        "The size limit has dropped \(droppedVersions.counting("version")), the last at \($0.date.asLocalTime)."
      }
        ?? "History is past its size limit."
    ]
    lines += holders.map {
      "\($0.size.asSize.padded(toRight: 10))  \(workspace.shown($0.path))\($0.isDeleted ? " (deleted)" : "")"
    }
    lines.append(
      "`docwatch forget PATH` frees a file's share, and `docwatch add --max-size` raises the limit."
    )
    if deleted.files > 0 {
      lines.append(
        "\(deleted.size.asSize) is in \(deleted.files.counting("deleted file")). `docwatch forget --deleted` frees that."
      )
    }
    if hasCheckpoints {
      lines.append(
        "Checkpoints keep the versions that they need. `docwatch checkpoint NAME --remove` lets those go."
      )
    }
    return lines.enumerated().map { ($0 == 0 ? "Space" : "", $1) }
  }

  fileprivate func json(in workspace: Workspace) -> JSONLine {
    let largest = holders.map { holder in
      JSONLine { line in
        line.add("path", bytes: workspace.shown(holder.path).bytes)
        line.add("size", holder.size)
        line.add("deleted", holder.isDeleted)
      }
    }
    return JSONLine { line in
      line.add("dropped", droppedVersions)
      line.add("time", limitedAt?.date.asTimestamp)
      line.add("largest", largest)
      line.add("deleted_files", deleted.files)
      line.add("deleted_size", deleted.size)
    }
  }
}
