import Docwatch
import TestSupport
import Testing

/// Real programs save `f`, which held "old".
struct EditorTests {
  static let saves: [String: String] = [
    "vim": #"vim -Nu NONE -i NONE -c 'set backupskip= backupcopy=no' -c s/old/new/ -c wq w/f"#,
    "vim in place":
      #"vim -Nu NONE -i NONE -c 'set backupskip= backupcopy=yes' -c s/old/new/ -c wq w/f"#,
    "nano": #"""
    (until [ -e w/.f.swp ]; do sleep 0.02; done; printf '\013new\017\r\030'
      while [ -e w/.f.swp ]; do sleep 0.02; done) | script -qec 'nano -I --locking w/f' /dev/null
    """#,
    "sed": "sed -i s/old/new/ w/f",
    "perl": "perl -i -pe s/old/new/ w/f",
    "git": "git -C w checkout -q new",
    "rsync": "rsync -I other/f w/f",
    "cp": "cp other/f w/f",
    "install": "install -m 644 other/f w/f",
    "tar": "tar -C other -c f | tar -C w -x",
    "ln": "ln -f other/f w/f",
    "gio": "gio save w/f < other/f",
    "redirect": "echo new > w/f",
    // These three follow the steps that the programs are known to take.
    "like Syncthing": "cp other/f w/.syncthing.f.tmp; rm w/f; mv w/.syncthing.f.tmp w/f",
    "like emacs": "ln -s me@host.1 w/.#f; mv w/f w/f~; echo new > w/f; rm w/.#f",
    "like micro": ": >> w/f; echo new > w/f",
    "overwrite": #"perl -e 'open F, "+<w/f"; print F "new\n"; close F'"#,
  ]

  private static let repository: String = """
    mkdir other; echo new > other/f; cd w; git init -q -b new
    commit() { echo $1 > f; git add f; git -c user.name=t -c user.email=t@example.org commit -qm $1; }
    commit new; git checkout -qb old; commit old
    """

  @Test(arguments: saves.keys.sorted(), Watching.allCases)
  func wholeReadsOneSaveIsOneChange(program: String, watching: Watching) async throws {
    let setUp =
      program == "git" ? Self.repository : "mkdir other; echo new > other/f; echo old > w/f"
    let scene = try await Scene(watching, setUp: setUp)
    let seen = try await scene.after(try #require(Self.saves[program]))
    #expect(seen.values == ["new\n"])
    // Programs that set the time or mode after closing take two steps, and a poll can fall between.
    #expect((watching == .polling ? Array(Set(seen.events)) : seen.events) == ["modified f"])
  }

  @Test(arguments: Watching.allCases)
  func eachAppendIsOneChange(watching: Watching) async throws {
    let scene = try await Scene(watching)
    for expected in ["old\nmore\n", "old\nmore\nmore\n"] {
      let seen = try await scene.after("echo more >> w/f")
      #expect(seen.events == ["modified f"])
      #expect(seen.values == [expected])
    }
  }

  @Test(arguments: [Watching.library, .inotify, .commandLine])
  func ourOwnSaveIsOneChangeToOthers(watching: Watching) async throws {
    let scene = try await Scene(watching)
    scene.document.value = "mine\n"
    try await scene.document.save()
    let seen = try await scene.after("")
    #expect(seen.events == ["modified f"])
    #expect(seen.values == ["mine\n"])
  }

  @Test func aKnownFileDoesNotWaitToSettle() async throws {
    let sandbox = try Sandbox()
    try sandbox.write("old\n", to: "w/f")
    let options = WatchOptions(settleTime: .seconds(3600))
    let watcher = try DirectoryWatcher(directory: sandbox.path("w"), options: options)
    let document = try sandbox.container { $0.watching = options }.open("f", default: "")
    var batches = watcher.batches.makeAsyncIterator()
    for script in ["echo one > w/f", "sed -i s/one/two/ w/f", "rm w/f; echo three > w/f"] {
      try await sandbox.run(script)
      #expect(await batches.next()?.changes.map(\.kind) == [.modified])
      try await eventually { document.value == sandbox.read("w/f") }
    }
  }
}
