extension BytePath {
  /// The folders above it, from the nearest to `/`, or for a relative path to the empty one.
  package var folders: [BytePath] {
    parent == self ? [] : Array(sequence(first: parent) { $0 == $0.parent ? nil : $0.parent })
  }

  /// The rest of this path after `folder`, going by the spelling; nil if it lies elsewhere.
  package func relative(to folder: BytePath) -> BytePath? {
    guard bytes.starts(with: folder.bytes) else { return nil }
    let (rest, slash) = (bytes.dropFirst(folder.bytes.count), UInt8(ascii: "/"))
    if rest.first == slash, !folder.isEmpty { return BytePath(rest.dropFirst()) }
    return rest.isEmpty || folder.isEmpty || folder.bytes.last == slash ? BytePath(rest) : nil
  }
}
