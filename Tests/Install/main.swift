// The app that Scripts/check-install runs, to see the library work for an ordinary user.
import Docwatch
import FoundationEssentials

let container = try DocumentContainer(app: "InstallCheck")
let notes = try container.open("notes.md", default: "")
let file = URL(filePath: container.directory).appending(path: "notes.md")

notes.value = "one\ntwo\n"
try await notes.save()
let first = try await notes.versions()[0]

try Data("one\ntwo\nthree\n".utf8).write(to: file)
for await change in notes.changes where change.value.hasSuffix("three\n") {
  break
}
notes.value = "zero\n" + notes.value
try await notes.save()
print(try String(contentsOf: file, encoding: .utf8), terminator: "")

try await notes.restore(first)
try await container.close()
print(try String(contentsOf: file, encoding: .utf8), terminator: "")
