/// The three-way merge of whole files, as a git merge driver does it.
package enum FileMerge {
  package enum Kind: Sendable {
    case text
    case json
    case binary
  }

  /// One of the three files is not JSON.
  package struct Failure: Error, CustomStringConvertible {
    let side: String
    let cause: any Error

    package var description: String { "\(side) is not valid JSON. \(cause)" }

    fileprivate static func naming<Value>(_ side: String, _ read: () throws -> Value) throws
      -> Value
    {
      do { return try read() } catch { throw Failure(side: side, cause: error) }
    }
  }

  /// Merges two edits of `base`, keeping their encoding and line ends.
  ///
  /// Conflicts in text and JSON are written between markers that carry the `labels`. A conflict in
  /// binary content, which includes text with NUL bytes, returns `ours`.
  package static func merge(
    base: [UInt8], ours: [UInt8], theirs: [UInt8], as kind: Kind,
    labels: (ours: String, theirs: String)
  ) throws -> (bytes: [UInt8], conflicts: Int) {
    let markers = ConflictMarkers(mine: labels.ours, theirs: labels.theirs)
    let files = [base, ours, theirs]
    let encodings = files.map(TextEncoding.init(of:))
    let encoding = encodings[1] == encodings[0] ? encodings[2] : encodings[1]

    if kind == .json {
      let sides = ["The base", labels.ours, labels.theirs]
      let texts = try files.indices.map { index in
        try Failure.naming(sides[index]) { try encodings[index].decode(files[index]) }
      }
      let merged = try mergeKeepingLineEnds(texts) { texts in
        let documents = try zip(sides, texts).map { side, text in
          try Failure.naming(side) { try JSONDocument(text: text) }
        }
        return try JSONTextMerge(
          base: documents[0], ours: documents[1], theirs: documents[2], markers: markers
        ).merged()
      }
      return (encoding.encode(merged.bytes), merged.conflicts)
    }
    if kind == .text, let texts = texts(of: files, in: encodings, toBeSavedAs: encoding) {
      let merged = mergeKeepingLineEnds(texts) {
        TextMerge.merge(base: $0[0], mine: $0[1], theirs: $0[2], markers: markers)
      }
      return (encoding.encode(merged.bytes), merged.conflicts)
    }
    if ours.matches(base) { return (theirs, 0) }
    return (ours, theirs.matches(base) || theirs.matches(ours) ? 0 : 1)
  }

  /// The files without their byte-order marks; nil if they cannot be merged as text.
  static func texts(
    of files: [[UInt8]], in encodings: [TextEncoding], toBeSavedAs target: TextEncoding
  ) -> [[UInt8]]? {
    let texts = zip(files, encodings).compactMap { file, encoding in
      // Bytes of an unknown encoding would not survive the conversion to UTF-16.
      target.isUTF16 ? try? encoding.decode(file) : try? encoding.transcode(file)
    }
    let isBinary = zip(files, encodings).contains { file, encoding in
      !encoding.isUTF16 && file.position(of: 0, in: file.indices) != nil
    }
    return isBinary || texts.count < files.count ? nil : texts
  }

  private static func mergeKeepingLineEnds(
    _ texts: [[UInt8]], merge: ([[UInt8]]) throws -> (bytes: [UInt8], conflicts: Int)
  ) rethrows -> (bytes: [UInt8], conflicts: Int) {
    let styles = texts.map(LineEnds.style)
    if styles.contains(.mixed) {
      // Only a merge of the bytes themselves keeps the end that each side gave each line.
      let exact = try merge(texts)
      if exact.conflicts == 0 { return exact }
    }
    let merged = try merge(texts.map(LineEnds.normalize))
    let followsTheirs = styles[2] != nil && (styles[1] == nil || styles[1] == styles[0])
    return (LineEnds.restore(merged.bytes, from: texts[followsTheirs ? 2 : 1]), merged.conflicts)
  }
}
