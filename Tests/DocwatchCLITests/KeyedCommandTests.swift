import TestSupport
import Testing

/// `get`, `set`, `unset` and `merge` as programs, on each kind of file.
struct KeyedCommandTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test(arguments: [
    ("a.json", "{\n  \"a\": \"X\", // why\n", "  \"b\": \"y\",\n", "  \"c\": \"z\"\n}\n"),
    ("a.toml", "a = 'X' # why\n", "b = 'y'\n", "c = 'z'\n"),
    ("a.yml", "a: &n X # why\n", "b: y\n", "c: z\n"),
    ("a.ini", "a=X ; why\n", "b=y\n", "c=z\n"),
    (".env", "export a=X # why\n", "b=y\n", "c=z\n"),
    ("a.md", "---\na: X # why\n", "b: y\n", "c: z\n---\nb: body\n"),
  ])
  func keysAreReadSetAndRemoved(name: String, first: String, second: String, rest: String)
    async throws
  {
    func saved(_ text: String) -> String { "\u{FEFF}" + text.replacing("\n", with: "\r\n") }
    try sandbox.write(saved(first + second + rest), to: "w/\(name)")
    let ending = try await sandbox.attempt(
      """
      set +e; cd w; docwatch get \(name) a; docwatch set \(name) a é; docwatch unset \(name) b
      docwatch unset \(name) b; echo $?; docwatch get --json \(name)
      """)
    #expect(ending.output == "X\n1\n{\"a\":\"é\",\"c\":\"z\"}\n")
    #expect(ending.errors.split(separator: "\n").count == 1 && ending.errors.contains("no key 'b'"))
    #expect(sandbox.read("w/\(name)") == saved(first.replacing("X", with: "é") + rest))
  }

  @Test func aRefusalSaysWhereAndChangesNothing() async throws {
    let files = ["a.toml": "a = 1\nb = \n", "a.yml": "a: &x {k: 1}\nb: *x\n"]
    for (name, text) in files { try sandbox.write(text, to: "w/\(name)") }
    let ending = try await sandbox.attempt(
      """
      set +e; cd w; docwatch set a.toml a 2; echo $?; docwatch set a.yml a.k 2; echo $?
      docwatch unset gone.toml a; echo $?
      """)
    #expect(ending.output == "2\n2\n2\n")
    #expect(ending.errors.contains("line 2, column 5") && ending.errors.contains("alias"))
    #expect(sandbox.names() == files.keys.sorted())
    #expect(files.allSatisfy { sandbox.read("w/\($0)") == $1 })
  }

  @Test func aChangeOfTypeIsPointedOut() async throws {
    try sandbox.write("version = \"1.9\"\n", to: "w/a.toml")
    let ending = try await sandbox.attempt("docwatch set w/a.toml version 1.10")
    #expect(ending.status == 0 && ending.errors.contains("was a string, and is now a float"))
  }

  @Test func theRulesOfAFolderChooseTheSyntax() async throws {
    try sandbox.write("*.conf merge=ini\n*.txt merge=never\n", to: "w/.docwatchattributes")
    let output = try await sandbox.run(
      """
      set +e; mkdir w/d; cd w/d; docwatch set a.conf main.port 80; cat a.conf
      seq 3 > o.txt; seq 0 3 > a.txt; seq 4 > b.txt
      docwatch merge o.txt a.txt b.txt > /dev/null; echo $?
      docwatch merge --format text o.txt a.txt b.txt | tr -d '\\n'
      """)
    #expect(output == "[main]\nport = 80\n1\n01234")
  }

  @Test func asGitsDriverItMergesOrMarks() async throws {
    let ending = try await sandbox.attempt(
      #"""
      cd w; git init -qb main; git config user.name t; git config user.email t@example.org
      git config merge.dw.driver 'docwatch merge --size-limit 40 --name %P --output %A %O %A %B'
      echo '* merge=dw' > .gitattributes
      commit() {
        printf "$1" > keys.toml; printf "$2" > nan.json; printf "$3" > clash.json
        { seq 30; echo "$4"; } > large.txt; git add .; git commit -qm x
      }
      commit 'a = [1]\n' '[NaN,\n1,\n2]\n' '[NaN]\n' base; git branch other
      commit 'a = [1, 2]\n' '[NaN,\n5,\n2]\n' '[NaN, 1]\n' mine; git checkout -q other
      commit 'a = [0, 1]\n' '[NaN,\n1,\n6]\n' '[NaN, 2]\n' theirs; git checkout -q main
      git merge other >&2 || git diff --name-only --diff-filter=U
      """#)
    #expect(ending.output == "clash.json\nlarge.txt\n")
    #expect(sandbox.read("w/keys.toml") == "a = [0, 1, 2]\n")
    #expect(sandbox.read("w/nan.json") == "[NaN,\n5,\n6]\n")
    #expect(
      sandbox.read("w/clash.json") == "<<<<<<< ours\n[NaN, 1]\n=======\n[NaN, 2]\n>>>>>>> theirs\n")
    #expect(
      sandbox.read("w/large.txt")?.hasSuffix(
        "30\n<<<<<<< ours\nmine\n=======\ntheirs\n>>>>>>> theirs\n") == true)
  }
}
