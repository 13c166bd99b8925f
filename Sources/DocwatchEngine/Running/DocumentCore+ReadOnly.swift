import DocwatchFormats
import DocwatchSystem
import FoundationEssentials

extension DocumentCore {
  /// Opens a document that has no default, so its first value has to come from the file.
  package static func readOnly(_ path: BytePath, codec: Codec<Value>, host: DocumentHost)
    throws(DocwatchError) -> DocumentCore
  {
    func readBytes() -> Memory<Data> {
      let bytes = Codec(format: DataFormat(), default: nil)
      let reader = DocumentCore<Data>(path: path, initial: Data(), codec: bytes, host: host)
      reader.load()
      defer { reader.close() }
      return reader.memory
    }
    var first = readBytes()
    if first.readFailure != nil {
      // This may be the middle of an editor's save.
      host.scheduler.sleep(for: host.options.watching.settleTime)
      first = readBytes()
    }
    if let failure = first.readFailure { throw failure }
    let content = first.untrackedValue
    let value = try codec.decode(content, from: path)
    let core = DocumentCore(path: path, initial: value, codec: codec, host: host)
    core.memory.replaceWarnings(with: codec.warnings(for: content, at: path)).forEach(host.warn)
    core.load(from: content)
    return core
  }
}
