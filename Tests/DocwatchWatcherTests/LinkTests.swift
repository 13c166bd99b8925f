import TestSupport
import Testing

struct LinkTests {
  @Test(arguments: Watching.allCases)
  func aLinkToAFileOutside(watching: Watching) async throws {
    let scene = try await Scene(watching, setUp: "mkdir dots; echo 0 > dots/a; ln -s ../dots/a w/f")
    let scripts = [
      "echo 1 > dots/a", "sed -i s/1/2/ dots/a", "echo 3 > dots/b; ln -sfn ../dots/b w/f",
      "echo 4 > dots/b", "mkdir new; echo 5 > new/b; mv dots old; mv new dots",
    ]
    for (number, script) in scripts.enumerated() {
      #expect(try await scene.after(script) == (["modified f"], ["\(number + 1)\n"]), "\(script)")
    }
    #expect(try await scene.after("rm dots/b") == (["deleted f"], ["default"]))
    #expect(try await scene.after("echo 6 > dots/b") == (["created f"], ["6\n"]))
  }

  @Test(arguments: Watching.allCases)
  func aRootThatIsALink(watching: Watching) async throws {
    let scene = try await Scene(
      watching, setUp: "mv w a; mkdir b; echo 1 > a/f; echo 2 > b/f; ln -s a w")
    #expect(try await scene.after("echo 11 > a/f") == (["modified f"], ["11\n"]))
    #expect(try await scene.after("ln -sfn b w") == (["modified f"], ["2\n"]))
    #expect(try await scene.after("echo 3 > a/f") == ([], []))
  }

  @Test(arguments: Watching.allCases)
  func aConfigMapSwapIsOneReload(watching: Watching) async throws {
    let scene = try await Scene(
      watching,
      setUp: "cd w; mkdir ..2026_0; echo 0 > ..2026_0/f; ln -s ..2026_0 ..data; ln -s ..data/f f")
    for number in 1...3 {
      let seen = try await scene.after(
        """
        cd w; mkdir ..2026_\(number); echo \(number) > ..2026_\(number)/f
        ln -s ..2026_\(number) ..data_tmp; mv -T ..data_tmp ..data; rm -r ..2026_\(number - 1)
        """)
      #expect(seen == (["modified f"], ["\(number)\n"]))
    }
  }

  @Test(arguments: Watching.allCases)
  func anEditThroughAHardLink(watching: Watching) async throws {
    let scene = try await Scene(watching, setUp: "echo old > w/f; ln w/f elsewhere")
    #expect(try await scene.after("echo new > elsewhere") == (["modified f"], ["new\n"]))
  }

  @Test(arguments: Watching.allCases)
  func aHardLinkMadeLater(watching: Watching) async throws {
    let scene = try await Scene(watching)
    #expect(try await scene.after("ln w/f elsewhere; echo new > elsewhere").values == ["new\n"])
    _ = try await scene.after("ln w/f w/g")
    #expect(try await scene.after("echo 3 > w/g").events.sorted() == ["modified f", "modified g"])
  }
}
