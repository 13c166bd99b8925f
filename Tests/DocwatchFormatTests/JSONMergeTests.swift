import DocwatchFormats
import Testing

@Suite struct JSONMergeTests {
  static let clean: [Example] = [
    ("keys", ["{'a':1,'b':1}", "{'a':2,'b':1,'m':1}", "{'a':1}", "{'a':2,'m':1}"]),
    ("nested", ["{'o':null}", "{'o':{'m':1}}", "{'o':{'t':1}}", "{'o':{'m':1,'t':1}}"]),
    ("spelling is no edit", ["[1,0]", "[1.0,5]", "[2,0e3]", "[2,5]"]),
    ("point", ["[0,0]", "[1,0]", "[0,1]", "[1,1]"]),
    ("point that looks shifted", ["[1,2,3]", "[2,3,3]", "[1,2,9]", "[2,3,9]"]),
    ("grid", ["[[0,0],[0,0]]", "[[1,0],[0,0]]", "[[0,1],[0,0]]", "[[1,1],[0,0]]"]),
    ("appends", ["[1]", "[1,2,3]", "[1,4]", "[1,2,3,4]"]),
    ("same append", ["['a']", "['a','x']", "['a','w','x']", "['a','w','x']"]),
    ("repeated append", ["[]", "[1,1]", "[1]", "[1,1]"]),
    ("remove and edit", ["['a','b','c']", "['b','c']", "['a','b','C']", "['b','C']"]),
    ("swap and edit", ["['a','b']", "['b','a']", "['a','c']", "['c','a']"]),
    ("two moves", ["[1,2,3,4,5,{}]", "[2,1,3,4,5,{}]", "[1,2,3,4,{},5]", "[2,1,3,4,{},5]"]),
    (
      "reorder by id",
      [
        "[{'id':1},{'id':2}]", "[{'id':2},{'id':1}]", "[{'id':1,'x':1},{'id':2},{'id':3}]",
        "[{'id':2},{'id':1,'x':1},{'id':3}]",
      ]
    ),
    (
      "one id added twice",
      [
        "[{'id':1}]", "[{'id':2},{'id':1}]", "[{'id':1},{'id':2},{'id':3}]",
        "[{'id':2},{'id':1},{'id':3}]",
      ]
    ),
    (
      "shifted and edited without ids",
      [
        "[{'n':'a','v':0},{'n':'b','v':0}]", "[{'n':'b','v':1},{'n':'c','v':0}]",
        "[{'n':'a','v':0},{'n':'b','v':0,'t':1}]", "[{'n':'b','v':1,'t':1},{'n':'c','v':0}]",
      ]
    ),
  ]

  static let conflicts: [Example] = [
    ("one key", ["{'a':1,'b':1}", "{'a':2,'b':1}", "{'a':3,'b':4}", "{'a':2,'b':4}"]),
    ("removed and edited", ["{'a':1}", "{}", "{'a':2}", "{}"]),
    (
      "big integers",
      ["1e20", "100000000000000000001", "100000000000000000002", "100000000000000000001"]
    ),
    ("a point never grows", ["[1,2]", "[2,3]", "[1,5]", "[2,3]"]),
    ("nor does a pair of names", ["['a','b']", "['b','c']", "['b','d']", "['b','c']"]),
    ("two new points", ["{}", "{'p':[1,2]}", "{'p':[3,4]}", "{'p':[1,2]}"]),
    ("element removed and edited", ["[{'id':1}]", "[]", "[{'id':1,'x':1}]", "[]"]),
    ("one id, two elements", ["[]", "[{'id':1,'x':1}]", "[{'id':1,'x':2}]", "[{'id':1,'x':1}]"]),
    ("two orders", ["[1,2,{}]", "[2,1,{}]", "[1,{},2]", "[2,1,{}]"]),
  ]

  @Test(arguments: clean.map { ($0, 0) } + conflicts.map { ($0, 1) })
  func merges(example: Example, conflicts: Int) throws {
    let values = try example.texts.map(json)
    var merger = ValueMerge()
    let merged = merger.merge(base: values[0], mine: values[1], theirs: values[2])
    #expect(merged == values[3], "\(merged.compactJSON.text)")
    #expect(merger.conflicts == conflicts)
  }

  @Test func theDeepestNestingMerges() async throws {
    let depth = KeyedDocument.defaultDepth / 2
    let texts = ["[0,0]", "[1,0]", "[0,1]", "[1,1]"].map {
      String(repeating: "[{\"a\":", count: depth - 1) + "[\($0)]"
        + String(repeating: "}]", count: depth - 1)
    }
    #expect(mergeFiles(Array(texts.prefix(3)), as: FileSyntax(.json)) == (texts[3], 0))
  }
}
