import DocwatchFormats
import Testing

/// Small merges with their right results.
@Suite struct MergeCaseTests {
  enum Result {
    case conflict
    case text(String)
    /// As JSON with single quotes.
    case value(String)
  }

  struct Case: CustomTestStringConvertible {
    let testDescription: String
    /// The base and the two sides.
    let texts: [String]
    let right: [Result]

    init(_ fileName: String, _ texts: [String], _ right: [Result]) {
      testDescription = fileName
      self.texts = texts
      self.right = right
    }
  }

  static let cases: [Case] = [
    Case(
      "deps.toml",
      [
        "[deps]\nlog = \"0.4\"\n", "[deps]\nlog = \"0.4\"\nrand = \"1.0\"\n",
        "[deps]\nlog = \"0.4\"\nrand = \"1.1\"\n",
      ], [.conflict]),
    Case(
      "same.toml",
      ["a = 1\nb = 2\nc = 3\n", "x = 9\na = 1\nb = 2\nc = 3\n", "a = 1\nb = 2\nc = 3\nx = 9\n"],
      [.value("{'a':1,'b':2,'c':3,'x':9}")]),
    Case(
      "table.toml",
      ["[a]\nx = 1\n", "[a]\nx = 1\n\n[tool]\ny = 1\n", "[a]\nx = 1\n\n[tool]\nz = 1\n"],
      [.value("{'a':{'x':1},'tool':{'y':1,'z':1}}")]),
    Case("port.yaml", ["host: a\n", "host: a\nport: 80\n", "host: a\nport: 90\n"], [.conflict]),
    Case(
      "tox.ini",
      ["[main]\na = 1\n", "[main]\na = 1\n\n[lint]\nx = 1\n", "[main]\na = 1\n\n[lint]\ny = 2\n"],
      [.value("{'main':{'a':'1'},'lint':{'x':'1','y':'2'}}")]),
    Case(".env", ["A=1\n", "A=1\nPORT=80\n", "A=1\nPORT=90\n"], [.conflict]),
    Case(
      "section.toml", ["[a]\nx = 1\n", "[a]\nx = 1\n\n[b]\ny = 2\n", "[a]\nx = 1\nz = 3\n"],
      [.text("[a]\nx = 1\nz = 3\n\n[b]\ny = 2\n")]),
    Case(
      "compose.yml",
      [
        "web:\n  image: n\n", "web:\n  image: n\ndb:\n  image: pg\n",
        "web:\n  image: n\n  restart: always\n",
      ], [.text("web:\n  image: n\n  restart: always\ndb:\n  image: pg\n")]),
    Case(
      "steps.yml", ["steps:\n- a\n- b\n", "steps:\n  - a\n  - b\n", "steps:\n- a\n- b\n- c\n"],
      [.value("{'steps':['a','b','c']}")]),
    Case(
      "list.toml", ["f = []\n", "f = [\"a\"]\n", "f = [\"b\"]\n"],
      [.value("{'f':['a','b']}"), .value("{'f':['b','a']}")]),
    Case(
      "tasks.md",
      ["## Work\n- a\n", "## Work\n- a\n\n## Home\n- laundry\n", "## Work\n- a\n- invoice\n"],
      [.text("## Work\n- a\n- invoice\n\n## Home\n- laundry\n")]),
    Case(
      "code.py",
      [
        "def f():\n    a()\n", "def f():\n    a()\n\ndef g():\n    b()\n",
        "def f():\n    a()\n    return 1\n",
      ], [.text("def f():\n    a()\n    return 1\n\ndef g():\n    b()\n"), .conflict]),
    Case(
      "tags.md",
      [
        "---\ntags: [a]\n---\nText\n", "---\ntags: [a, b]\n---\nText\n",
        "---\ntags: [a, c]\n---\nText\n",
      ], [.text("---\ntags: [a, b, c]\n---\nText\n"), .text("---\ntags: [a, c, b]\n---\nText\n")]),
    Case(
      "status.md",
      [
        "---\ntitle: x\n---\nText\n", "---\ntitle: x\nstatus: done\n---\nText\n",
        "---\ntitle: x\nstatus: draft\n---\nText\n",
      ], [.conflict]),
    Case(
      "both.md", ["Text\n", "---\na: 1\n---\nText\n", "---\nb: 2\n---\nText\n"],
      [.text("---\na: 1\nb: 2\n---\nText\n"), .text("---\nb: 2\na: 1\n---\nText\n")]),
    Case(
      "title.md", ["Text\n", "# Title\nText\n", "---\na: 1\n---\nText\n"],
      [.text("---\na: 1\n---\n# Title\nText\n")]),
    Case(
      "stamp.md",
      [
        "---\nupdated: 2026-01-01T10:00\n---\none\n\ntwo\n",
        "---\nupdated: 2026-01-05T08:00\n---\nONE\n\ntwo\n",
        "---\nupdated: 2026-01-05T09:30\n---\none\n\nTWO\n",
      ], [.text("---\nupdated: 2026-01-05T09:30\n---\nONE\n\nTWO\n")]),
    Case(
      "due.md",
      [
        "---\ndue: 2026-01-01\n---\n", "---\ndue: 2026-02-01\n---\n", "---\ndue: 2026-03-01\n---\n",
      ], [.conflict]),
    Case(
      "bullet.md", ["- a\n-\n", "- a\n- call Ada\n", "- a\n- buy milk\n"],
      [.text("- a\n- call Ada\n- buy milk\n"), .text("- a\n- buy milk\n- call Ada\n")]),
    Case("number.txt", ["test\n", "test 2\n", "test 3\n"], [.conflict]),
    Case(
      "sentence.md",
      ["It rained.\n", "It rained. We stayed in.\n", "It rained. The bus was late.\n"],
      [
        .text("It rained. We stayed in. The bus was late.\n"),
        .text("It rained. The bus was late. We stayed in.\n"),
      ]),
    Case(
      "ja.md", ["会議は月曜日です。場所は東京です。\n", "会議は火曜日です。場所は東京です。\n", "会議は月曜日です。場所は大阪です。\n"],
      [.text("会議は火曜日です。場所は大阪です。\n")]),
    Case(
      "cells.csv", ["id,qty,price\n1,10,5\n", "id,qty,price\n1,12,5\n", "id,qty,price\n1,10,6\n"],
      [.text("id,qty,price\n1,12,6\n")]),
    Case(
      "log.jsonl",
      ["{\"n\":1}\n", "{\"n\":1}\n{\"n\":2}\n{\"n\":3}\n", "{\"n\":1}\n{\"n\":2}\n{\"n\":4}\n"],
      [
        .text("{\"n\":1}\n{\"n\":2}\n{\"n\":3}\n{\"n\":4}\n"),
        .text("{\"n\":1}\n{\"n\":2}\n{\"n\":4}\n{\"n\":3}\n"),
      ]),
    Case(
      "moved.md",
      [
        "- milk\n- eggs\n- tea\n- rice\n", "- eggs\n- tea\n- rice\n- milk\n",
        "- milk, two litres\n- eggs\n- tea\n- rice\n",
      ], [.text("- eggs\n- tea\n- rice\n- milk, two litres\n")]),
    Case(
      "gone.md", ["- milk\n- eggs\n- tea\n", "- eggs\n- milk\n- tea\n", "- tea\n"],
      [.text("- tea\n"), .conflict]),
    Case(
      "two-ways.json",
      [
        "{\"a\":[{\"id\":1}],\"b\":[],\"c\":[]}", "{\"a\":[],\"b\":[{\"id\":1}],\"c\":[]}",
        "{\"a\":[],\"b\":[],\"c\":[{\"id\":1}]}",
      ], [.conflict]),
    Case(
      "move-edit.json",
      [
        "{\"a\":[{\"id\":1,\"t\":\"x\"}],\"b\":[]}", "{\"a\":[],\"b\":[{\"id\":1,\"t\":\"x\"}]}",
        "{\"a\":[{\"id\":1,\"t\":\"y\"}],\"b\":[]}",
      ], [.value("{'a':[],'b':[{'id':1,'t':'y'}]}")]),
    Case(
      "move-delete.json",
      ["{\"a\":[{\"id\":1}],\"b\":[]}", "{\"a\":[],\"b\":[{\"id\":1}]}", "{\"a\":[],\"b\":[]}"],
      [.conflict]),
    Case(
      "users.json",
      [
        "[{\"name\":\"Ada\",\"admin\":false}]", "[{\"name\":\"Ada\",\"admin\":true}]",
        "[{\"name\":\"Bob\",\"admin\":false}]",
      ], [.conflict]),
    Case(
      "keys.json",
      [
        "[{\"key\":\"ctrl+d\",\"run\":\"copy\"}]",
        "[{\"key\":\"ctrl+d\",\"run\":\"copy\",\"when\":\"focus\"}]",
        "[{\"key\":\"f5\",\"run\":\"clear\"}]",
      ], [.conflict]),
    Case(
      "board.canvas",
      [
        "{\n\"nodes\":[\n]\n}\n", "{\n\"nodes\":[\n{\"id\":\"2\"}\n]\n}\n",
        "{\n\"nodes\":[\n{\"id\":\"3\"}\n]\n}\n",
      ], [.value("{'nodes':[{'id':'2'},{'id':'3'}]}"), .value("{'nodes':[{'id':'3'},{'id':'2'}]}")]),
    Case(
      ".prettierrc", ["{\n}\n", "{\n  \"semi\": false\n}\n", "{\n  \"tabWidth\": 2\n}\n"],
      [.value("{'semi':false,'tabWidth':2}")]),
    Case(
      "strict.json",
      [
        "{\"a\": [{\"id\": 1}, {\"id\": 2}], \"b\": [{\"id\": 3}]}",
        "{\"a\": [{\"id\": 1}], \"b\": [{\"id\": 2}, {\"id\": 3}]}",
        "{\"a\": [{\"id\": 3}, {\"id\": 1}, {\"id\": 2}], \"b\": []}",
      ], [.value("{'a':[{'id':3},{'id':1}],'b':[{'id':2}]}")]),
    Case(
      "nan.json",
      [
        "{\n\"a\": 1,\n\"b\": 2,\n\"c\": 3,\n\"d\": NaN\n}\n",
        "{\n\"a\": 10,\n\"b\": 2,\n\"c\": 3,\n\"d\": NaN\n}\n",
        "{\n\"a\": 1,\n\"b\": 2,\n\"c\": 30,\n\"d\": NaN\n}\n",
      ], [.text("{\n\"a\": 10,\n\"b\": 2,\n\"c\": 30,\n\"d\": NaN\n}\n")]),
    // Lists in front matter, and times.
    Case(
      "swap.md",
      ["---\ntags: [a, b]\n---\n", "---\ntags: [a, c]\n---\n", "---\ntags: [a, d]\n---\n"],
      [.value("{'tags':['a','c','d']}"), .value("{'tags':['a','d','c']}")]),
    Case(
      "new-tags.md",
      ["x\n", "---\ntags:\n  - a\n  - b\n---\nx\n", "---\ntags:\n  - b\n  - c\n---\nx\n"],
      [.text("---\ntags:\n  - a\n  - b\n  - c\n---\nx\n")]),
    Case(
      "zones.md",
      [
        "---\nlastmod: 2026-01-01\n---\n", "---\nlastmod: 2026-01-05T09:00:00+02:00\n---\n",
        "---\nlastmod: 2026-01-05T08:00:00Z\n---\n",
      ], [.text("---\nlastmod: 2026-01-05T08:00:00Z\n---\n")]),
    // YAML's own features.
    Case(
      "script.yml",
      ["run: |\n  a\n  b\n  c\n", "run: |\n  A\n  b\n  c\nx: 1\n", "run: |\n  a\n  b\n  C\n"],
      [.text("run: |\n  A\n  b\n  C\nx: 1\n")]),
    Case("version.yml", ["v: 1.1\n", "v: 1.10\n", "v: 1.2\n"], [.conflict]),
    Case(
      "anchor.yml", ["a: &x\n  k: 1\n", "a: &x\n  k: 2\n", "a: &x\n  k: 1\nb: *x\n"],
      [.text("a: &x\n  k: 2\nb: *x\n")]),
    Case("no-anchor.yml", ["a: &x 1\nm: 0\n", "m: 0\n", "a: &x 1\nm: 0\nb: *x\n"], [.conflict]),
    Case(
      "stream.yml", ["a: 1\n", "a: 1\n---\nc: 3\n", "a: 1\nb: 2\n"],
      [.text("a: 1\nb: 2\n---\nc: 3\n")]),
    Case(
      "template.yml", ["a: {{ x }}: 1\nb: 1\n", "a: {{ y }}: 1\nb: 1\n", "a: {{ x }}: 1\nb: 2\n"],
      [.text("a: {{ y }}: 1\nb: 2\n")]),
    Case(
      "twice.yml",
      ["- name: a\n", "- name: a\n- name: b\n  run: x\n", "- name: b\n  run: y\n- name: a\n"],
      [.conflict]),
    Case("options.yml", ["c: [run]\n", "c: [run, -e, A]\n", "c: [run, -e, B]\n"], [.conflict]),
    // Renamed and moved keys.
    Case(
      "renamed.toml",
      [
        "[db]\nurl = \"pg\"\n\n[a]\nhost = \"h\"\nmode = \"m\"\n",
        "[db]\nurl = \"pg\"\n\n[b]\nhost = \"h\"\nmode = \"m\"\n",
        "[db]\nurl = \"pg\"\n\n[a]\nhost = \"h\"\nmode = \"n\"\n",
      ], [.text("[db]\nurl = \"pg\"\n\n[b]\nhost = \"h\"\nmode = \"n\"\n")]),
    Case(
      "user-as-section.ini",
      [
        "[ada]\nshell = sh\nadmin = no\n", "[bob]\nshell = sh\nadmin = no\n",
        "[ada]\nshell = sh\nadmin = yes\n",
      ], [.conflict]),
    Case(
      "service.yml",
      [
        "mysql:\n  image: mysql\n  restart: always\n",
        "redis:\n  image: redis\n  restart: always\n",
        "mysql:\n  image: mysql\n  restart: always\n  command: x\n",
      ], [.conflict]),
    Case(
      "same-team.yml",
      [
        "- name: Ada\n  role: site admin\n  team: eu-west\n  admin: false\n",
        "- name: Bob\n  role: site admin\n  team: eu-west\n  admin: false\n",
        "- name: Ada\n  role: site admin\n  team: eu-west\n  admin: true\n",
      ], [.conflict]),
    Case(
      "first-name.yml",
      [
        "- {first: Ada, role: user, lang: en, admin: false}\n",
        "- {first: Bob, role: user, lang: en, admin: false}\n",
        "- {first: Ada, role: user, lang: en, admin: true}\n",
      ], [.conflict]),
    Case(
      "next-id.yml", ["[]\n", "[{id: 3, title: milk}]\n", "[{id: 3, due: may}]\n"], [.conflict]),
    Case("ports.json", ["[80, 443]\n", "[8080, 80, 443]\n", "[80, 443, 8080]\n"], [.conflict]),
    Case(
      "option-values.yml",
      ["[serve]\n", "[serve, --workers, \"4\"]\n", "[serve, --retries, \"4\"]\n"], [.conflict]),
    Case(
      "steps.yml",
      [
        "- run: make\n", "- run: make\n- run: cd a\n- run: npm ci\n",
        "- run: make\n- run: cd b\n- run: npm ci\n",
      ], [.conflict]),
    Case("variables.yml", ["- A=1\n", "- A=1\n- B=2\n", "- A=1\n- B=3\n"], [.conflict]),
    Case(
      "kinds.yml",
      [
        "metadata: {name: web}\nn: 1\n",
        "metadata: {name: db}\nn: 1\n---\nmetadata: {name: web}\nn: 2\n",
        "metadata: {name: web}\nn: 1\npaused: true\n",
      ], [.text("metadata: {name: db}\nn: 1\n---\nmetadata: {name: web}\nn: 2\npaused: true\n")]),
    Case(
      "unit.toml", ["timeout = 10\n", "timeout = 20\nretries = 3\n", "timeout = 10 # seconds\n"],
      [.text("timeout = 20 # seconds\nretries = 3\n")]),
    Case(
      "warning.toml", ["a = 1\nb = 2\nc = 3\n", "a = 1\nc = 3\n", "a = 1\n# keep\nb = 2\nc = 3\n"],
      [.conflict]),
    Case(
      "heading.ini",
      ["[a]\nx = 1\n\n[b]\ny = 1\n", "[a]\nx = 1\n", "[a]\nx = 1\n\n# keep\n[b]\ny = 1\n"],
      [.conflict]),
    Case("signs.toml", ["a = 1 # a > b\n", "a = 1 # a >= b\n", "a = 1 # a < b\n"], [.conflict]),
    Case(
      "hugo.md",
      ["+++\nt = 1\n+++\n", "+++\nt = 1\ndraft = true\n+++\n", "+++\nt = 1\ndraft = false\n+++\n"],
      [.conflict]),
    Case(
      "template.yml",
      ["a: {{ x }} y\nc: 1\n", "a: {{ x }} y\nb: 1\nc: 1\n", "a: {{ x }} y\nc: 1\nb: 2\n"],
      [.conflict]),
    Case(
      "place.md", ["---\nat: [1, 2]\n---\n", "---\nat: [3, 4]\n---\n", "---\nat: [5, 6]\n---\n"],
      [.conflict]),
    Case(
      "monday.md",
      [
        "---\nmon: 2024-01-01\n---\n", "---\nmon: 2024-01-08\n---\n", "---\nmon: 2024-01-15\n---\n",
      ], [.conflict]),
    Case(
      "one-tag.md",
      ["---\ntags: a\n---\n", "---\ntags: [a, b]\n---\n", "---\ntags: [a, b, c]\n---\n"],
      [.text("---\ntags: [a, b, c]\n---\n")]),
    Case(
      "split-list.md",
      ["## A\n- a\n- b\n- c\n", "## A\n- a\n## Done\n- b\n- c\n", "## A\n- a\n- b\n- c\n- new\n"],
      [.conflict]),
    Case(
      "joined-lists.md",
      [
        "## Ada\n- pay\n\n## Bob\n- call\n", "## Ada\n- pay\n- call\n",
        "## Ada\n- pay\n\n## Bob\n- call\n- fire\n",
      ], [.conflict]),
    Case(
      "new-subheading.md",
      [
        "## A\n\none\n\ntwo\n\nthree\n", "## A\n\none\n\n### B\n\ntwo\n\nthree\n",
        "## A\n\none\n\ntwo\n\nmore\n\nthree\n",
      ], [.text("## A\n\none\n\n### B\n\ntwo\n\nmore\n\nthree\n")]),
    Case(
      "new-comment.sh", ["a\nb\nc\n", "a\n# why\nb\nc\n", "a\nb\nc\nd\n"],
      [.text("a\n# why\nb\nc\nd\n")]),
    Case("task-twice.md", ["- a\n- b\n", "- new\n- a\n- b\n", "- a\n- b\n- new\n"], [.conflict]),
    Case(
      "moved-sentence.md",
      [
        "Cats are nice. Dogs are loud. Fish swim.\n", "Dogs are loud. Fish swim. Cats are nice.\n",
        "Dogs are loud. Fish swim.\n",
      ], [.conflict, .text("Dogs are loud. Fish swim.\n")]),
    Case(
      "table.md",
      [
        "| a | b |\n| 1 | 2 |\n", "| a | c | b |\n| 1 | x | 2 |\n",
        "| a | b |\n| 1 | 2 |\n| 3 | 4 |\n",
      ], [.conflict]),
    Case(
      "other-row.csv",
      ["id,name,role\n1,Ada,user\n", "id,name,role\n3,Bob,user\n", "id,name,role\n1,Ada,admin\n"],
      [.conflict]),
    Case("next-id.csv", ["id,n\n1,a\n", "id,n\n1,a\n2,b\n", "id,n\n1,a\n2,c\n"], [.conflict]),
    Case("two-names.ini", ["a = text\n", "b = text\n", "c = text\n"], [.conflict]),
    Case(
      "words.json",
      [
        "{\"a\":[\"x\"],\"b\":[],\"c\":[]}", "{\"a\":[],\"b\":[\"x\"],\"c\":[]}",
        "{\"a\":[],\"b\":[],\"c\":[\"x\"]}",
      ], [.conflict]),
    Case(
      "unrelated.json",
      [
        "{\"u\":[{\"id\":1,\"n\":\"Ada\"}],\"g\":[]}",
        "{\"u\":[],\"g\":[{\"id\":1,\"n\":\"staff\"}]}",
        "{\"u\":[{\"id\":1,\"n\":\"Ada\",\"admin\":true}],\"g\":[]}",
      ], [.conflict]),
    Case(
      "two-spaces.json",
      [
        "{\"u\":[{\"id\":1,\"n\":\"a\"}],\"p\":[]}", "{\"u\":[],\"p\":[{\"id\":1,\"t\":\"x\"}]}",
        "{\"u\":[],\"p\":[]}",
      ], [.value("{'u':[],'p':[{'id':1,'t':'x'}]}")]),
    Case(
      "cycle.json",
      [
        "[{\"id\":1,\"c\":[]},{\"id\":2,\"c\":[]}]", "[{\"id\":1,\"c\":[{\"id\":2,\"c\":[]}]}]",
        "[{\"id\":2,\"c\":[{\"id\":1,\"c\":[]}]}]",
      ], [.conflict]),
    Case(
      "role.json",
      [
        "[{\"name\":\"Ada\",\"role\":\"user\"}]", "[{\"name\":\"Bob\",\"role\":\"user\"}]",
        "[{\"name\":\"Ada\",\"role\":\"user\",\"admin\":true}]",
      ], [.conflict]),
    Case(
      "reworded.json",
      [
        "[{\"t\":\"Buy milk\",\"d\":false}]", "[{\"t\":\"Buy oat milk\",\"d\":false}]",
        "[{\"t\":\"Buy milk\",\"d\":true}]",
      ], [.value("[{'t':'Buy oat milk','d':true}]")]),
    Case("replaced.md", ["- milk\n", "- oat milk\n", "- bread\n"], [.conflict]),
    Case(
      "added-by-both.md",
      [
        "a\n\nold one\n\nold two\n\nz\n", "a\n\nmine\n\nshared\n\nz\n",
        "a\n\ntheirs\n\nshared\n\nold one\n\nold two\n\nz\n",
      ],
      [
        .conflict, .text("a\n\nmine\n\ntheirs\n\nshared\n\nz\n"),
        .text("a\n\ntheirs\n\nmine\n\nshared\n\nz\n"),
      ]),
    Case(
      "two-headings.md",
      [
        "## A\n- a\n- b\n## B\n- c\n", "## A\n- a\n## M\n- b\n- c\n", "## T\n- c\n## A\n- a\n- b\n",
      ], [.conflict]),
    Case(
      "moved-block.txt",
      [
        "a:\n  k is v\n  l is w\nb:\n  m is x\nc:\n  n is y\n",
        "a:\n  new one\n  k is v\n  l is w\n  m is X\nc:\n  n is y\n",
        "b:\n  M is x\na:\n  k is v\n  l is w\nc:\n  n is y\n",
      ],
      [.conflict, .text("a:\n  new one\n  k is v\n  l is w\n  M is X\nc:\n  n is y\n")]),
    // Tables.
    Case(
      "moved-row.csv",
      ["id,n,v\n3,k,a\n7,l,b\n9,m,c\n", "id,n,v\n7,L,b\n3,k,A\n9,m,c\n", "id,n,v\n7,l,b\n9,m,c\n"],
      [.conflict]),
    Case("column.csv", ["a,b\n1,2\n", "a,b,c\n1,2,3\n", "a,b\n1,2\n4,5\n"], [.conflict]),
    Case(
      "column-and-cell.csv", ["a,b\n1,2\n", "a,b,c\n1,2,3\n", "a,b\n9,2\n"],
      [.text("a,b,c\n9,2,3\n")]),
    Case("one-cell.csv", ["n\n\"a b, c\"\n", "n\n\"A b, c\"\n", "n\n\"a b, C\"\n"], [.conflict]),
    Case("shifted.csv", ["a;b;c\n", "b;c;d\n", "a;b;X\n"], [.conflict]),
    Case(
      "record.jsonl", ["{\"a\":1, \"b\":1}\n", "{\"a\":2, \"b\":1}\n", "{\"a\":1, \"b\":2}\n"],
      [.conflict]),
  ]

  @Test(arguments: cases, ["\n", "\r\n"])
  func isRightEitherWayRound(example: Case, lineEnd: String) throws {
    let name = example.testDescription
    // Windows programs write both a mark and CRLF.
    func saved(_ text: String) -> String {
      (lineEnd == "\n" ? "" : "\u{FEFF}") + text.replacing("\n", with: lineEnd)
    }
    for order in [[0, 1, 2], [0, 2, 1]] {
      let merged = mergeFiles(order.map { saved(example.texts[$0]) }, as: syntax(of: name))
      let isRight = try example.right.contains { result in
        switch result {
        case .conflict: merged.conflicts > 0 && merged.text.contains("<<<<<<< ours")
        case .text(let text): merged == (saved(text), 0)
        case .value(let expected):
          try merged.conflicts == 0 && json(value(of: merged.text, named: name)) == json(expected)
        }
      }
      #expect(isRight, "\(merged)")
    }
  }

  @Test(arguments: [
    ("a.toml", "a = A # one\nb = B\n\n[t]\nc = C\n"), ("a.yml", "a: A # one\nb: B\nt:\n  c: C\n"),
    ("a.ini", "[s]\na = A ; one\nb = B\nc = C\n"), (".env", "a=A # one\nb=B\nc=C\n"),
    ("a.md", "---\na: A\nb: B\nc: C\n---\nText\n"),
  ])
  func markersSurroundOnlyTheOverlap(name: String, pattern: String) {
    func text(_ a: Int, _ b: Int, _ c: Int) -> String {
      pattern.replacing("A", with: "\(a)").replacing("B", with: "\(b)").replacing("C", with: "\(c)")
    }
    let merged = mergeFiles([text(0, 0, 0), text(1, 1, 0), text(0, 2, 2)], as: syntax(of: name))
    let lines = [1, 2].map {
      text(1, $0, 2).split(separator: "\n").first { $0.hasPrefix("b") } ?? ""
    }
    let marked = "<<<<<<< ours\n\(lines[0])\n=======\n\(lines[1])\n>>>>>>> theirs"
    #expect(merged == (text(1, 1, 2).replacing(lines[0], with: marked), 1))
  }
}
