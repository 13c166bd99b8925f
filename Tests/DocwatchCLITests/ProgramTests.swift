import Foundation
import TestSupport
import Testing

struct ProgramTests {
  private let sandbox: Sandbox

  init() throws {
    sandbox = try Sandbox()
  }

  @Test func helpAndVersion() async throws {
    #expect(try await sandbox.run("docwatch --version").contains(/^docwatch \d+\.\d+\.\d+\n$/))
    let overview = try await sandbox.run("docwatch --help")
    for command in ["watch", "ls", "merge"] {
      #expect(overview.contains("\n  \(command) "))
      let help = try await sandbox.run("docwatch \(command) --help")
      #expect(help.contains("Usage: docwatch \(command) "))
      #expect(try await sandbox.run("docwatch help \(command)") == help)
    }
  }

  @Test(arguments: [
    ("", "Usage: docwatch"), ("wach", "no command 'wach'"), ("watch --jsn", "no option '--jsn'"),
    ("watch a b", "Usage: docwatch watch"), ("watch --ignore", "--ignore needs a value"),
    ("watch --poll-interval nan", "needs a number of seconds"),
    ("watch nowhere", "Cannot watch nowhere: no such file or directory."),
    ("watch w --exec no-such-program", "Cannot run no-such-program"),
    ("ls /dev/null", "it is a device, not a folder"), ("--app ../x ls", "one folder name"),
    ("-C w --app x ls", "not both"), ("merge a b c", "Cannot read a: no such file"),
    ("merge /dev/zero b c", "larger than the limit"), ("--version > /dev/full", "no space left"),
  ])
  func mistakesAreNamed(arguments: String, message: String) async throws {
    let ending = try await sandbox.start("docwatch \(arguments)").finish()
    #expect((ending.status, ending.output) == (2, ""))
    #expect(ending.errors.contains(message))
  }

  @Test(arguments: [
    "docwatch ls w", "docwatch -C w ls", "cd w; docwatch ls", "DOCWATCH_CONTAINER=w docwatch ls",
    "mkdir -p home/.local/share/org.x; mv w home/.local/share/org.x/Documents; docwatch --app org.x ls",
  ])
  func listingFindsTheContainer(script: String) async throws {
    try await sandbox.run(
      "cd w; mkdir d; head -c 1536 /dev/zero > d/b; touch a .a.swp; touch -d '3 hours ago' a d/b")
    #expect(
      try await sandbox.run(script) == "       0 B     3 h ago  a\n   1.5 KiB     3 h ago  d/b\n")
  }

  @Test func listingAsJSON() async throws {
    try await sandbox.run("echo hi > w/a; touch -d 2020-01-02T03:04:05.25Z w/a")
    #expect(
      try await sandbox.run("docwatch ls --json w")
        == #"{"path":"a","size":3,"time":"2020-01-02T03:04:05.250Z","state":"saved","open":[]}"#
        + "\n")
  }

  @Test func mergePrintsTheResultOrMarkers() async throws {
    try await sandbox.run(
      #"printf 'a\nb\n' > base; printf 'A\nb\n' > ours; printf 'a\nB\n' > theirs; printf 'x\nb\n' > clash"#
    )
    #expect(try await sandbox.run("docwatch merge base ours <(cat theirs)") == "A\nB\n")
    #expect(
      try await sandbox.run("docwatch merge --json base ours theirs")
        == #"{"conflicts":0,"content":"A\u000aB\u000a"}"# + "\n")
    let ending = try await sandbox.start("docwatch merge base ours clash").finish()
    #expect(ending.status == 1)
    #expect(ending.output == "<<<<<<< ours\nA\n=======\nx\n>>>>>>> clash\nb\n")
  }

  @Test func mergeWorksAsGitsDriver() async throws {
    let merged = try await sandbox.run(
      """
      cd w; git init -q -b main; git config user.name t; git config user.email t@example.org
      git config merge.docwatch.driver 'docwatch merge --name %P --output %A %O %A %B'
      echo '*.json merge=docwatch' > .gitattributes
      commit() { echo "$1" > a.json; git add .; git commit -qm change; }
      commit '{"a":1,"b":1}'; git checkout -qb other; commit '{"a":1,"b":2}'
      git checkout -q main; commit '{"a":3,"b":1}'; git merge -q --no-edit other > /dev/null; cat a.json
      """)
    #expect(merged == #"{"a":3,"b":2}"# + "\n")
  }
}
