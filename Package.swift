// swift-tools-version: 6.2
import PackageDescription

let package: Package = Package(
  name: "Docwatch",
  targets: [
    .target(name: "DocwatchEngine", dependencies: ["DocwatchMerge"]),
    .target(name: "DocwatchMerge"),

    .target(name: "TestSupport", path: "Tests/TestSupport"),
    .testTarget(name: "DocwatchFormatTests", dependencies: ["DocwatchEngine", "TestSupport"]),
    .testTarget(name: "DocwatchMergeTests", dependencies: ["DocwatchMerge", "TestSupport"]),
  ],
  swiftLanguageModes: [.v6]
)
