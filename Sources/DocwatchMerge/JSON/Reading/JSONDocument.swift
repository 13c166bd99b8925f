/// JSON text, which may have comments and trailing commas, and the value in it.
package struct JSONDocument {
  /// How deeply containers may nest unless the caller says otherwise.
  package static let defaultDepth: Int = 512
  /// The deepest nesting that can be allowed. Values are walked recursively, on a finite stack.
  package static let greatestDepth: Int = 1024

  package let text: [UInt8]
  /// Nil if the text holds only blanks and comments.
  package let root: JSONNode?
  let comments: [Range<Int>]

  /// Reads UTF-8 without a byte-order mark.
  package init(text: [UInt8], maximumDepth: Int = defaultDepth) throws(JSONError) {
    var reader = JSONReader(text: text, maximumDepth: min(maximumDepth, Self.greatestDepth))
    self.text = text
    root = try reader.readDocument()
    comments = reader.comments
  }
}
