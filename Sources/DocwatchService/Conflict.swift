import DocwatchStorage
import DocwatchSystem

/// A conflict copy, Docwatch's or Syncthing's, and the document that it belongs to.
package struct Conflict: Hashable, Sendable {
  package let document: BytePath
  package let copy: BytePath

  /// `folder` is the document's, if the copy does not lie beside it.
  package init(copy: BytePath, folder: BytePath? = nil) {
    let folder = folder ?? copy.parent
    let key =
      ConflictName.document(ofSyncthingCopy: copy.name) ?? ConflictName.key(ofCopy: copy.name)
      ?? copy.name
    // A long name is shortened in its copies' names.
    let isShortened = key.bytes.count > 200
    let full =
      isShortened ? folder.entries.first { ConflictName.key(ofDocument: $0.name) == key } : nil
    document = full ?? folder.appending(key)
    self.copy = copy
  }
}
