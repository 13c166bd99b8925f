import CExpat
import DocwatchSystem
import FoundationEssentials

/// Where a Syncthing's API listens, and its key, from its `config.xml`.
struct Endpoint {
  private(set) var url: String
  private(set) var socket: BytePath?
  /// The one certificate to trust, for HTTPS.
  let certificate: BytePath?
  let key: String

  /// Syncthing's own search order. It moved from the first to the second in release 1.27.
  static func findHome() throws(DocwatchError) -> BytePath {
    let user = BytePath(environment: "HOME")
    let bases = [
      Places.configuration, user?.appending(".config"), Places.state?.parent,
      user?.appending(".local/state"),
    ]
    let homes =
      ["STCONFDIR", "STHOMEDIR"].map(BytePath.init(environment:))
      + bases.map { $0?.appending("syncthing") }
    for case let home? in homes where (try? FileStatus(of: home.appending("config.xml"))) != nil {
      return home
    }
    throw DocwatchError(
      .notFound, cannot: "find", "Syncthing's config.xml", "name its folder with --syncthing-home")
  }

  /// `override` is an address from Syncthing's command line, which may name its scheme.
  init(home: BytePath, address override: String?) throws(DocwatchError) {
    let file = home.appending("config.xml")
    let gui: GUISection
    do {
      gui = try GUISection(file.contents(limit: 16 << 20))
      guard gui.values["enabled"] != "false" else {
        throw Refusal(.closed, "its GUI and API are turned off")
      }
      guard gui.values["address"] != nil,
        gui.values["apikey"]?.allSatisfy({ $0.isASCII && !$0.isNewline }) == true
      else { throw Refusal(.undecodable, "it has no GUI address or no API key") }
    } catch {
      throw DocwatchError(cannot: "use", file, error)
    }
    var address = Substring(override ?? gui.values["address"] ?? "")
    let usesTLS =
      (override == nil && gui.values["tls"] == "true") || address.hasPrefix("unixs://")
      || address.hasPrefix("https://")
    if address.hasPrefix("http"), address.contains("://") {
      address = address.drop { $0 != "/" }.dropFirst(2).prefix { $0 != "/" }
    }
    if address.hasPrefix("/") || address.hasPrefix("unix") && address.contains("://") {
      socket = BytePath(
        String(address.hasPrefix("/") ? address : address.drop { $0 != "/" }.dropFirst(2)))
      address = "localhost"
    }
    // What listens everywhere is reached on loopback.
    for (wildcard, loopback) in [
      ("0.0.0.0:", "127.0.0.1:"), ("[::]:", "[::1]:"), (":", "127.0.0.1:"),
    ]
    where address.hasPrefix(wildcard) {
      address = loopback + address.dropFirst(wildcard.count)
    }
    url = (usesTLS ? "https://" : "http://") + address
    certificate = usesTLS ? home.appending("https-cert.pem") : nil
    key = gui.values["apikey"] ?? ""
  }

  /// For people. It never holds the key.
  var address: BytePath { socket ?? BytePath(url) }
}

/// The attributes and child elements of `<configuration><gui>`.
private final class GUISection {
  private(set) var values: [String: String] = [:]
  private var path: [String] = []
  private var text: [UInt8] = []

  init(_ xml: Data) throws {
    let parser = XML_ParserCreate(nil)
    defer { XML_ParserFree(parser) }
    XML_SetUserData(parser, Unmanaged.passUnretained(self).toOpaque())
    XML_SetStartElementHandler(parser) { section, name, attributes in
      guard let name, let attributes else { return }
      let words = (0...).lazy.map { attributes[$0] }.prefix { $0 != nil }
      GUISection.from(section)?.enter(
        String(cString: name), words.compactMap { $0.map { String(cString: $0) } })
    }
    XML_SetEndElementHandler(parser) { section, _ in GUISection.from(section)?.leave() }
    XML_SetCharacterDataHandler(parser) { section, text, length in
      GUISection.from(section)?.text += UnsafeRawBufferPointer(start: text, count: Int(length))
    }
    let status = xml.withUnsafeBytes {
      XML_Parse(parser, $0.assumingMemoryBound(to: CChar.self).baseAddress, Int32($0.count), 1)
    }
    guard status == XML_STATUS_OK else {
      throw Refusal(.undecodable, "it is not XML, at line \(XML_GetCurrentLineNumber(parser))")
    }
  }

  private static func from(_ pointer: UnsafeMutableRawPointer?) -> GUISection? {
    pointer.map { Unmanaged.fromOpaque($0).takeUnretainedValue() }
  }

  /// `attributes` are names and values in turn.
  private func enter(_ name: String, _ attributes: [String]) {
    path.append(name)
    text = []
    guard path == ["configuration", "gui"] else { return }
    for index in stride(from: 1, to: attributes.count, by: 2) {
      values[attributes[index - 1]] = attributes[index]
    }
  }

  private func leave() {
    guard let name = path.popLast(), path == ["configuration", "gui"] else { return }
    let value = String(decoding: text, as: UTF8.self).drop(while: \.isWhitespace)
    values[name] = value.lastIndex { !$0.isWhitespace }.map { String(value[...$0]) }
  }
}
