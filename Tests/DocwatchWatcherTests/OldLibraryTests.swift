#if InotifyTools
  import Docwatch
  import TestSupport
  import Testing

  /// A shim notes each read through libinotifytools, and can make it block as 3.14 does.
  struct OldLibraryTests {
    private let sandbox: Sandbox

    init() throws {
      sandbox = try Sandbox()
    }

    private var readCount: Int { sandbox.read("reads")?.count ?? 0 }

    private func library(thatBlocks blocks: Bool) async throws -> String {
      try await sandbox.preloading(
        """
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <fcntl.h>
        #include <unistd.h>
        void *inotifytools_next_events(long timeout, int count) {
          int log = open("\(sandbox.path("reads"))", O_WRONLY | O_CREAT | O_APPEND, 0600);
          write(log, ".", 1);
          close(log);
          void *(*real)(long, int) = dlsym(RTLD_NEXT, "inotifytools_next_events");
          return real(\(blocks ? 1 : 0) && timeout == 0 ? -1 : timeout, count);
        }
        """)
    }

    @Test(arguments: [true, false])
    func eventsAreReadThroughTheLibraryUnlessItBlocks(blocks: Bool) async throws {
      let watch = try await WatchProcess(in: sandbox, prefix: library(thatBlocks: blocks))
      let readsAtStart = readCount
      try sandbox.write("x", to: "w/f")
      #expect(try await watch.settledEvents().map(\.summary) == ["created f"])
      #expect((readCount == readsAtStart) == blocks)
    }

    @Test func aLibraryThatBlocksIsTriedOnceInAProcess() async throws {
      let app = try sandbox.probe(await library(thatBlocks: true))
      // Each watcher is the only one, so the back end is opened anew for the next.
      #expect(try await app.ask("watch-and-stop w") == "ok")
      let readsByFirst = readCount
      #expect(try await app.ask("watch-and-stop w", "watch-and-stop w") == "ok")
      #expect(readsByFirst > 0 && readCount == readsByFirst)
    }
  }
#endif
