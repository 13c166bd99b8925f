// swift-tools-version: 6.2
import PackageDescription

let package: Package = Package(
  name: "Docwatch",
  targets: [
    .target(name: "DocwatchEngine"),

    .target(name: "TestSupport", path: "Tests/TestSupport"),
    .testTarget(name: "DocwatchFormatTests", dependencies: ["DocwatchEngine", "TestSupport"]),
  ],
  swiftLanguageModes: [.v6]
)
