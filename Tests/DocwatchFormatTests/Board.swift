import TestSupport

/// Groups of items, which two people edit at random. Each name, value and comment is a mark that
/// occurs once, so a merge can be checked without knowing how it was made.
struct Board {
  struct Item {
    let id: Int
    var name: String
    var value: String
    var comment: String?
  }

  struct Group {
    let id: Int
    var name: String
    var items: [Item]
  }

  enum Edit: CaseIterable {
    case newValue, renameItem, addItem, deleteItem, moveItem, comment
    case addGroup, deleteGroup, renameGroup, moveGroup, splitGroup, joinGroups, reindent
  }

  var groups: [Group] = []
  var indent: String = "  "
  private var serial: Int = 0

  init(random: inout SeededRandom) {
    for _ in 0..<2 + random.below(3) { groups.append(newGroup(of: 1 + random.below(4))) }
  }

  var items: [(item: Item, group: Group)] {
    groups.flatMap { group in group.items.map { ($0, group) } }
  }

  /// `side` keeps the two sides' marks apart.
  func edited(side: Int, by edits: [Edit], random: inout SeededRandom, tally: Tally<Edit>) -> Board
  {
    var board = self
    board.serial = 100 * side
    for _ in 0...random.below(3) {
      let edit = random.pick(edits)
      tally.count(edit, if: board.make(edit, random: &random))
    }
    return board
  }

  private mutating func make(_ edit: Edit, random: inout SeededRandom) -> Bool {
    let group = random.below(groups.count)
    let count = groups[group].items.count
    switch edit {
    case .addItem: groups[group].items.insert(newItem(), at: random.below(count + 1))
    case .addGroup:
      groups.insert(newGroup(of: 1 + random.below(2)), at: random.below(groups.count + 1))
    case .renameGroup: groups[group].name = mark("g")
    case .reindent: indent = indent == "  " ? "    " : "  "
    case .splitGroup:
      guard count > 1 else { return false }
      var lower = newGroup(of: 0)
      lower.items = groups[group].items.suffix(1 + random.below(count - 1))
      groups[group].items.removeLast(lower.items.count)
      groups.insert(lower, at: group + 1)
    case .joinGroups:
      guard group > 0 else { return false }
      let lower = groups.remove(at: group)
      groups[group - 1].items += lower.items
    case .deleteGroup, .moveGroup:
      guard groups.count > 1 else { return false }
      let removed = groups.remove(at: group)
      if edit == .moveGroup { groups.insert(removed, at: random.below(groups.count + 1)) }
    case .newValue, .renameItem, .comment, .deleteItem, .moveItem:
      guard count > 0 else { return false }
      var (target, position) = (group, random.below(count))
      var item = groups[group].items.remove(at: position)
      if edit == .newValue { item.value = mark("v") }
      if edit == .renameItem { item.name = mark("k") }
      if edit == .comment { item.comment = mark("c") }
      if edit == .moveItem {
        target = random.below(groups.count)
        position = random.below(groups[target].items.count + 1)
      }
      if edit != .deleteItem { groups[target].items.insert(item, at: position) }
    }
    return true
  }

  private mutating func mark(_ letter: String) -> String {
    serial += 1
    return "\(letter)\(serial)"
  }

  private mutating func newItem() -> Item {
    let (name, value) = (mark("k"), mark("v"))
    return Item(id: serial, name: name, value: value, comment: serial % 3 == 0 ? mark("c") : nil)
  }

  private mutating func newGroup(of count: Int) -> Group {
    let name = mark("g")
    return Group(id: serial, name: name, items: (0..<count).map { _ in newItem() })
  }
}

/// The ways in which a board is written.
enum Notation: String, CaseIterable {
  case json = "keys.json"
  case jsonCards = "cards.json"
  case toml = "keys.toml"
  case tomlCards = "cards.toml"
  case yaml = "keys.yaml"
  case yamlCards = "cards.yaml"
  case ini = "keys.ini"
  case env = ".env"
  case frontMatter = "front.md"
  case markdown = "list.md"
  case indented = "outline.txt"
  case lines = "log.jsonl"
  case csv = "table.csv"

  var hasGroups: Bool { ![.env, .lines, .csv].contains(self) }
  var hasKeys: Bool { ![.markdown, .indented, .lines, .csv].contains(self) }

  /// The edits that show in it.
  var edits: [Board.Edit] {
    let hidden: [Board.Edit] =
      (hasKeys ? [] : [.comment]) + (hasGroups ? [] : [.renameGroup, .splitGroup, .joinGroups])
      + (hasGroups && self != .markdown && self != .tomlCards ? [] : [.reindent])
    return Board.Edit.allCases.filter { !hidden.contains($0) }
  }

  func text(of board: Board) -> String {
    let pad = board.indent
    let groups = board.groups.map { group -> String in
      let isJSON = self == .json || self == .jsonCards
      let items = group.items.enumerated().map { index, item in
        text(
          of: item, in: group, pad: pad, comma: isJSON && index + 1 < group.items.count ? "," : "")
      }.joined()
      return switch self {
      case .json: "\(pad)\"\(group.name)\": {\n\(items)\(pad)}"
      case .jsonCards: "\(pad)\"\(group.name)\": [\n\(items)\(pad)]"
      case .toml, .ini: "[\(group.name)]\n\(items)"
      case .tomlCards: "[\(group.name)]\n" + (items.isEmpty ? "cards = []\n" : items)
      case .yaml, .frontMatter: "\(group.name):" + (items.isEmpty ? " {}\n" : "\n\(items)")
      case .yamlCards: "\(group.name):" + (items.isEmpty ? " []\n" : "\n\(items)")
      case .markdown: "## \(group.name)\n\(items)"
      case .indented: "\(group.name):\n\(items)"
      case .env, .lines, .csv: items
      }
    }
    return switch self {
    case .json, .jsonCards: "{\n" + groups.joined(separator: ",\n") + "\n}\n"
    case .toml, .tomlCards, .ini, .markdown: groups.joined(separator: "\n")
    case .frontMatter: "---\n" + groups.joined() + "---\nText\n"
    case .csv: "id,name,value\n" + groups.joined()
    default: groups.joined()
    }
  }

  private func text(of item: Board.Item, in group: Board.Group, pad: String, comma: String)
    -> String
  {
    let (name, value) = (item.name, item.value)
    let note =
      item.comment.map { (self == .json || self == .jsonCards ? " // " : " # ") + $0 } ?? ""
    return switch self {
    case .json: "\(pad)\(pad)\"\(name)\": \"\(value)\"\(comma)\(note)\n"
    case .jsonCards:
      "\(pad)\(pad){\"id\": \(item.id), \"name\": \"\(name)\", \"note\": \"\(value)\"}\(comma)\(note)\n"
    case .toml: "\(pad.dropFirst(2))\(name) = \"\(value)\"\(note)\n"
    case .tomlCards:
      "\n[[\(group.name).cards]]\nid = \(item.id)\nname = \"\(name)\"\nnote = '\(value)'\(note)\n"
    case .yaml, .frontMatter: "\(pad)\(name): \(value)\(note)\n"
    case .yamlCards: "\(pad)- name: \(name)\n\(pad)  note: \(value)\(note)\n"
    case .ini: "\(pad.dropFirst(2))\(name) = \(value)\(note)\n"
    case .env: "\(name)=\(value)\(note)\n"
    case .markdown: "- \(name) \(value)\n"
    case .indented: "\(pad)\(name) is \(value)\n"
    case .lines: "{\"\(name)\": \"\(value)\"}\n"
    case .csv: "\(item.id),\(name),\(value)\n"
    }
  }
}
