import Docwatch
import TestSupport
import Testing

struct TreeTests {
  @Test(arguments: Watching.allCases)
  func creationRenameAndDeletion(watching: Watching) async throws {
    let scene = try await Scene(watching, setUp: "")
    #expect(try await scene.after("echo x > w/f") == (["created f"], ["x\n"]))
    #expect(try await scene.after("mv w/f w/g") == (["renamed f -> g"], ["default"]))
    #expect(try await scene.after("echo y > w/f") == (["created f"], ["y\n"]))
    #expect(try await scene.after("mv w/g w/f") == (["renamed g -> f"], ["x\n"]))
    #expect(try await scene.after("rm w/f") == (["deleted f"], ["default"]))
    #expect(scene.document.status == .missing)
  }

  @Test(arguments: Watching.allCases)
  func filesInFoldersMadeAMomentAgo(watching: Watching) async throws {
    let scene = try await Scene(watching, setUp: "", path: "999/b/c/f")
    let seen = try await scene.after(
      #"perl -e 'for (0..999) { mkdir "w/$_"; mkdir "w/$_/b"; mkdir "w/$_/b/c"; open F, ">w/$_/b/c/f"; print F "x"; close F }'"#
    )
    #expect(seen.events.sorted() == (0..<1000).map { "created \($0)/b/c/f" }.sorted())
    #expect(seen.values == ["x"])
  }

  @Test(arguments: Watching.allCases)
  func treesMovedInAroundAndOut(watching: Watching) async throws {
    let scene = try await Scene(
      watching, setUp: "mkdir -p a/b; echo 1 > a/b/f; echo 2 > a/g", path: "c/b/f")
    #expect(try await scene.after("mv a w").events.sorted() == ["created a/b/f", "created a/g"])
    let moved = try await scene.after("mv w/a w/c")
    #expect(moved.events.sorted() == ["renamed a/b/f -> c/b/f", "renamed a/g -> c/g"])
    #expect(moved.values == ["1\n"])
    #expect(try await scene.after("echo 3 > w/c/b/f") == (["modified c/b/f"], ["3\n"]))
    let gone = try await scene.after("mv w/c out")
    #expect(gone.events.sorted() == ["deleted c/b/f", "deleted c/g"])
    #expect(gone.values == ["default"])
    #expect(try await scene.after("echo 4 > out/b/f") == ([], []))
  }

  @Test(arguments: Watching.allCases)
  func aWriteStraightAfterAFolderMoved(watching: Watching) async throws {
    let scene = try await Scene(watching, setUp: "mkdir -p w/a/b; echo 1 > w/a/b/f", path: "c/b/f")
    let seen = try await scene.after("mv w/a w/c; echo 22 > w/c/b/f")
    #expect(seen.events == ["renamed a/b/f -> c/b/f", "modified c/b/f"])
    #expect(seen.values.last == "22\n")
  }

  @Test(arguments: Watching.allCases)
  func aFileReplacedByAFolderAndBack(watching: Watching) async throws {
    let scene = try await Scene(watching)
    let seen = try await scene.after("rm w/f; mkdir w/f; echo x > w/f/g")
    #expect(seen.events == ["deleted f", "created f/g"])
    #expect(scene.document.error?.code == .wrongKind)
    #expect(
      try await scene.after("rm -r w/f; echo new > w/f").events == ["deleted f/g", "created f"])
    #expect(scene.document.value == "new\n")
    #expect(scene.document.status == .saved)
  }

  @Test(arguments: Watching.allCases)
  func twoFilesSwapped(watching: Watching) async throws {
    let scene = try await Scene(watching, setUp: "echo 1 > w/f; echo 2 > w/g")
    let seen = try await scene.after(
      #"cd w; perl -e 'rename "f", "t"; rename "g", "f"; rename "t", "g"'"#)
    #expect(seen.events.sorted() == ["modified f", "modified g"])
    #expect(seen.values == ["2\n"])
  }

  @Test(arguments: Watching.allCases)
  func aChainOfRenamesReplaysInOrder(watching: Watching) async throws {
    let scene = try await Scene(watching, setUp: "echo 1 > w/1; echo 2 > w/2")
    let seen = try await scene.after(#"cd w; perl -e 'rename "2", "3"; rename "1", "2"'"#)
    #expect(seen.events == ["renamed 2 -> 3", "renamed 1 -> 2"])
  }

  @Test(
    arguments: Watching.allCases,
    [
      "rm -r w; mkdir w; echo new > w/f",
      // A folder that is somebody's working directory does not report its own deletion.
      "cd w; rm -r ../w; sleep 0.3; mkdir $SANDBOX/w; echo new > $SANDBOX/w/f",
      "mv w old; mkdir w; echo new > w/f; echo stale > old/f",
      "mkdir n; echo new > n/f; rm w/f; mv -T n w",
      "mv $SANDBOX $SANDBOX.old; mkdir -p $SANDBOX/w; echo new > $SANDBOX/w/f; mv $SANDBOX.old $SANDBOX/old",
      "mv w real; ln -s real w; echo new > real/f",
    ])
  func theRootIsFollowedByPath(watching: Watching, script: String) async throws {
    let scene = try await Scene(watching)
    let seen = try await scene.after(script)
    #expect([["modified f"], ["deleted f", "created f"]].contains(seen.events))
    #expect(seen.values.last == "new\n")
    #expect(try await scene.after("echo later > w/f") == (["modified f"], ["later\n"]))
  }

  @Test func aRootThatBecomesALinkToItselfBetweenTwoPollsIsFollowed() async throws {
    let sandbox = try Sandbox()
    let options = WatchOptions(backend: .polling, pollInterval: .seconds(3600))
    let watcher = try DirectoryWatcher(directory: sandbox.path("w"), options: options)
    let paths = Recorder<[String]>()
    watcher.observe { paths.add($0.changes.map(\.path)) }
    try await sandbox.run("mv w real; ln -s real w; echo new > real/f")
    await watcher.barrier()
    #expect(Array(paths.all.joined()) == ["f"])
  }

  @Test(arguments: Watching.allCases)
  func oddEntriesAreSkipped(watching: Watching) async throws {
    let scene = try await Scene(watching)
    let seen = try await scene.after(
      """
      cd w; mkfifo fifo; ln -s a b; ln -s b a; ln -s . here; ln -s fifo link
      perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Local => "socket", Listen => 1) or die'
      echo new > f
      """)
    #expect(seen == (["modified f"], ["new\n"]))
  }

  @Test(arguments: Watching.allCases)
  func timesAreNotTrusted(watching: Watching) async throws {
    let scene = try await Scene(watching)
    let putBack = "touch -r w/f time; echo two > w/f; touch -r time w/f"
    for script in [
      putBack, "echo 333 > w/f; touch -d 1971-01-01 w/f", "echo 444 > w/f; touch -d 2400-01-01 w/f",
    ] {
      let seen = try await scene.after(script)
      #expect(Set(seen.events) == ["modified f"])
      #expect(seen.values == [scene.sandbox.read("w/f")])
    }
  }

  @Test(arguments: Watching.allCases)
  func quietWhenNothingChanged(watching: Watching) async throws {
    let scene = try await Scene(watching)
    #expect(try await scene.after("cat w/f; : >> w/f") == ([], []))
    let mode = try await scene.after("chmod 600 w/f")
    #expect(mode.values == [])
    // A poll cannot tell a new mode from a write whose time was put back.
    #expect(mode.events == (watching == .polling ? ["modified f"] : []))
    #expect(try await scene.after("touch w/f; echo old > w/f; sed -i s/x/y/ w/f").values == [])
  }

  @Test(arguments: [Watching.library, .inotify, .commandLine])
  func newModesForTheWholeTreeAreNoChanges(watching: Watching) async throws {
    let scene = try await Scene(watching, setUp: "mkdir w/d; touch w/f w/d/{1..100}")
    #expect(try await scene.after("chmod -R g+w w; touch w") == ([], []))
  }

  @Test(arguments: Watching.allCases)
  func aSaveOverAnOldBackupIsNoRename(watching: Watching) async throws {
    let scene = try await Scene(watching, setUp: "echo old > w/f; echo older > w/f.bak")
    let seen = try await scene.after(
      #"cd w; perl -e 'rename "f", "f.bak"; select undef, undef, undef, 0.005; open F, ">f"; print F "new"'"#
    )
    #expect(seen.events.sorted() == ["modified f", "modified f.bak"])
  }

  @Test(arguments: Watching.allCases)
  func aMovedFolderHidesNoEdit(watching: Watching) async throws {
    let scene = try await Scene(watching, setUp: "mkdir w/a; echo 1 > w/a/f; touch -r w/a/f time")
    let seen = try await scene.after("mv w/a c; echo 2 > c/f; touch -r time c/f; mv c w")
    #expect(seen.events == ["renamed a/f -> c/f", "modified c/f"])
  }
}
