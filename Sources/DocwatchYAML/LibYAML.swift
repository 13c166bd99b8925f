import CYAML
import DocwatchFormats

/// Reads all of YAML through libyaml.
package enum LibYAML: YAMLParser {
  /// From now on this process reads YAML files with it.
  package static func use() {
    YAMLSyntax.fullParser.withLock { $0 = Self.self }
  }

  package static func parse(into builder: inout YAMLBuilder) throws(FormatError) {
    let text = builder.text
    if text.isEmpty { return }
    // The parser points to itself and to its input, so neither may move.
    let parser = UnsafeMutablePointer<yaml_parser_t>.allocate(capacity: 1)
    defer { parser.deallocate() }
    guard yaml_parser_initialize(parser) == 1 else {
      throw FormatError("There is not enough memory")
    }
    defer { yaml_parser_delete(parser) }
    try text.withUnsafeBufferPointer { (input) throws(FormatError) in
      yaml_parser_set_input_string(parser, input.baseAddress, input.count)
      yaml_parser_set_encoding(parser, YAML_UTF8_ENCODING)
      var offsets = Offsets(text: text)
      while true {
        var event = yaml_event_t()
        guard yaml_parser_parse(parser, &event) == 1 else {
          throw failure(of: parser.pointee, &offsets)
        }
        defer { yaml_event_delete(&event) }
        if event.type == YAML_STREAM_END_EVENT { return }
        let start = offsets.offset(of: event.start_mark)
        try report(event, at: start..<max(start, offsets.offset(of: event.end_mark)), to: &builder)
      }
    }
  }

  private static func report(
    _ event: yaml_event_t, at range: Range<Int>, to builder: inout YAMLBuilder
  )
    throws(FormatError)
  {
    switch event.type {
    case YAML_SCALAR_EVENT:
      let scalar = event.data.scalar
      let style: YAMLBuilder.Style =
        switch scalar.style {
        case YAML_PLAIN_SCALAR_STYLE: .plain
        case YAML_LITERAL_SCALAR_STYLE, YAML_FOLDED_SCALAR_STYLE: .block
        default: .quoted
        }
      let value = ArraySlice(UnsafeBufferPointer(start: scalar.value, count: scalar.length))
      try builder.addScalar(value, style: style, at: range, properties(scalar.anchor, scalar.tag))
    case YAML_ALIAS_EVENT:
      try builder.addAlias(Array(String(cString: event.data.alias.anchor).utf8), at: range)
    case YAML_SEQUENCE_START_EVENT:
      let list = event.data.sequence_start
      try builder.open(
        .array, isInBrackets: list.style == YAML_FLOW_SEQUENCE_STYLE, at: range.lowerBound,
        properties(list.anchor, list.tag))
    case YAML_MAPPING_START_EVENT:
      let mapping = event.data.mapping_start
      try builder.open(
        .object, isInBrackets: mapping.style == YAML_FLOW_MAPPING_STYLE, at: range.lowerBound,
        properties(mapping.anchor, mapping.tag))
    case YAML_SEQUENCE_END_EVENT, YAML_MAPPING_END_EVENT: try builder.close(at: range.upperBound)
    case YAML_DOCUMENT_END_EVENT: builder.endDocument()
    default: break
    }
  }

  private static func properties(_ anchor: UnsafePointer<UInt8>?, _ tag: UnsafePointer<UInt8>?)
    -> YAMLBuilder.Properties
  {
    YAMLBuilder.Properties(
      anchor: anchor.map { Array(String(cString: $0).utf8) }, tag: tag.map { String(cString: $0) })
  }

  /// libyaml's messages are fixed sentences, with nothing of the file in them.
  private static func failure(of parser: yaml_parser_t, _ offsets: inout Offsets) -> FormatError {
    let problem = parser.problem.map { String(cString: $0) } ?? "the text is not valid"
    let offset =
      parser.error == YAML_READER_ERROR
      ? parser.problem_offset : offsets.offset(of: parser.problem_mark)
    return FormatError(
      problem.prefix(1).uppercased() + problem.dropFirst(), offset: offset, in: offsets.text)
  }
}

/// Turns libyaml's marks, which count characters, into bytes. They come nearly in order.
private struct Offsets {
  let text: [UInt8]
  var character: Int = 0
  var byte: Int = 0

  mutating func offset(of mark: yaml_mark_t) -> Int {
    while character < mark.index, byte < text.count {
      repeat { byte += 1 } while byte < text.count && UTF8.isContinuation(text[byte])
      character += 1
    }
    while character > mark.index {
      repeat { byte -= 1 } while byte > 0 && UTF8.isContinuation(text[byte])
      character -= 1
    }
    return byte
  }
}
