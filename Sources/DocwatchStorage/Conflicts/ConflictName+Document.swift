import DocwatchSystem

extension ConflictName {
  /// The document that a copy belongs to, Docwatch's or Syncthing's. `folder` is the document's, if
  /// the copy does not lie beside it.
  package static func document(of copy: BytePath, in folder: BytePath? = nil) -> BytePath {
    let folder = folder ?? copy.parent
    let key = document(ofSyncthingCopy: copy.name) ?? key(ofCopy: copy.name) ?? copy.name
    // A long name is shortened in its copies' names.
    let isShortened = key.bytes.count > 200
    let full = isShortened ? folder.entries.first { Self.key(ofDocument: $0.name) == key } : nil
    return full ?? folder.appending(key)
  }
}
