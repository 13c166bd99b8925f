import TestSupport
import Testing

/// A user's slips, and a state folder that cannot be used, must cost no data.
struct SlipTests {
  private let sandbox: Sandbox
  private let record: String = "home/.local/state/docwatch/containers/*/container.json"

  init() async throws {
    sandbox = try Sandbox()
    try await sandbox.run(
      "echo {} > w/s.json; docwatch add w; docwatch -C w set s.json a 1; echo x > w/f")
  }

  @Test func aSizeWithoutItsUnitIsRefused() async throws {
    #expect(try await sandbox.attempt("docwatch add w --max-size 500").errors.contains("unit"))
    #expect(try await sandbox.log("s.json").count == 2)
  }

  @Test(arguments: [
    ("s/2592000/-1/", "a limit is negative"), ("/maxSize/d", "maxSize is missing"),
    (#"s/2592000/"30d"/"#, "keepSeconds has the wrong type"), ("1d", "not valid JSON"),
  ])
  func aMistypedRecordNamesItsFaultAndHoldsUpNoSave(edit: String, fault: String) async throws {
    let status = try await sandbox.attempt("sed -i '\(edit)' \(record); docwatch -C w status")
    #expect(status.status == 2 && status.errors.contains(fault))
    #expect(try await sandbox.run("cd w; docwatch set s.json a 2; docwatch get s.json a") == "2\n")
  }

  @Test func keysNeedNoHomeFolder() async throws {
    let ending = try await sandbox.attempt(
      "unset HOME; docwatch set w/s.json a 2 && docwatch get w/s.json a")
    #expect(ending.output == "2\n" && ending.errors == "")
  }

  @Test func settingAKeyBeforeAnAppsFirstRunKeepsItsContainerPrivate() async throws {
    let script = "docwatch --app A set p.json a 1; stat -c %a home/.local/share/A/Documents"
    #expect(try await sandbox.run(script) == "700\n")
  }

  @Test func aValueThatIsAlmostJSONIsPointedOut() async throws {
    #expect(try await sandbox.attempt("docwatch set w/s.json a '[1'").errors.contains("a string"))
    #expect(try await sandbox.attempt("docwatch set w/s.json b '[1]'").errors == "")
  }

  @Test func aFailingEditorIsNamed() async throws {
    let ending = try await sandbox.attempt(
      "cd w; echo y > f.conflict-20260105-100000; EDITOR=false docwatch resolve f --edit")
    #expect(ending.errors.contains("Cannot resolve f: false has failed. Nothing was changed."))
  }

  @Test func addSaysWhichHistoryItHides() async throws {
    let ending = try await sandbox.attempt("docwatch remove w; docwatch add .")
    #expect(ending.status == 0 && ending.errors.contains("/w has an earlier history"))
  }
}
