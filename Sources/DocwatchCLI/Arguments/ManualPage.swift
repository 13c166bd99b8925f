import DocwatchService

/// A man page, in roff.
struct ManualPage {
  let name: String
  private var lines: [String] = []

  var text: String { lines.joined(separator: "\n") + "\n" }

  /// The page of the program as a whole.
  init(overviewOf groups: [CommandGroup]) {
    self.init(name: "docwatch", summary: Overview.summary, usage: Overview.usage)
    add("DESCRIPTION", text: "\(Overview.summary).\n\n\(Overview.folder)")
    for group in groups { add(group.title.uppercased(), rows: group.rows) }
    add("OPTIONS", rows: Option.global.map(\.row))
    add("EXIT STATUS", text: Overview.exitStatus)
    add(references: groups.flatMap(\.commands).map { "docwatch-\($0.name)" })
  }

  init(_ command: Command) {
    self.init(name: "docwatch-\(command.name)", summary: command.summary, usage: command.usage)
    add("DESCRIPTION", text: command.details)
    add("COMMANDS", rows: command.verbs)
    add("EXAMPLE", text: command.exampleLine)
    add("OPTIONS", rows: command.acceptedOptions.map(\.row))
    add("EXIT STATUS", text: Overview.exitStatus)
    add(references: ["docwatch"])
  }

  private init(name: String, summary: String, usage: String) {
    self.name = name
    lines = [
      #".TH \#(Self.escaped(name.uppercased())) 1 "" "docwatch \#(Release.version)" "Docwatch Manual""#,
      // Hyphenation would break options and paths.
      ".nh", ".ad l",
      ".SH NAME", Self.escaped("\(name) - \(summary)"),
      ".SH SYNOPSIS", #"\fB\#(Self.escaped(usage))\fR"#,
    ]
  }

  /// Paragraphs are filled, and indented lines are kept as they are.
  private mutating func add(_ heading: String, text: String) {
    guard !text.isEmpty else { return }
    lines.append(".SH \(heading)")
    for line in text.split(separator: "\n", omittingEmptySubsequences: false) {
      let escaped = Self.escaped(String(line))
      lines += line.isEmpty ? [".PP"] : line.first == " " ? [".nf", escaped, ".fi"] : [escaped]
    }
  }

  private mutating func add(_ heading: String, rows: [(name: String, summary: String)]) {
    guard !rows.isEmpty else { return }
    lines.append(".SH \(heading)")
    for row in rows {
      lines += [".TP", #"\fB\#(Self.escaped(row.name))\fR"#, Self.escaped(row.summary)]
    }
  }

  private mutating func add(references pages: [String]) {
    let references = pages.map { #"\fB\#(Self.escaped($0))\fR(1)"# }
    lines += [".SH SEE ALSO", references.joined(separator: ",\n")]
  }

  /// Keeps roff from reading the text as markup, and from making its punctuation typographic.
  private static func escaped(_ text: String) -> String {
    let escapes: [Unicode.Scalar: String] = [
      "\\": #"\e"#, "-": #"\-"#, "'": #"\(aq"#, "`": #"\(ga"#, "~": #"\(ti"#, "^": #"\(ha"#,
    ]
    let characters = text.unicodeScalars.map { scalar in
      if scalar.isASCII { return escapes[scalar] ?? String(scalar) }
      let digits = String(scalar.value, radix: 16, uppercase: true)
      return #"\[u\#(String(repeating: "0", count: max(0, 4 - digits.count)))\#(digits)]"#
    }
    return (text.first == "." ? #"\&"# : "") + characters.joined()
  }
}
