// swift-tools-version: 6.2
import PackageDescription

let package: Package = Package(
  name: "Docwatch",
  products: [
    .library(name: "Docwatch", targets: ["Docwatch"]),
    .library(name: "DocwatchTesting", targets: ["DocwatchTesting"]),
    .library(name: "DocwatchWatcher", targets: ["DocwatchWatcher"]),
    .executable(name: "docwatch", targets: ["DocwatchCLI"]),
    .executable(name: "docwatchd", targets: ["DocwatchDaemon"]),
  ],
  traits: [
    .trait(
      name: "InotifyTools",
      description: "Watch through libinotifytools (GPL-2), not through inotify's own calls."),
    .default(enabledTraits: ["InotifyTools"]),
  ],
  targets: [
    .executableTarget(name: "DocwatchCLI", dependencies: ["DocwatchService"]),
    .executableTarget(name: "DocwatchDaemon", dependencies: ["DocwatchSyncthing"]),
    .target(name: "DocwatchSyncthing", dependencies: ["DocwatchService", "CCurl", "CExpat"]),
    .target(name: "DocwatchService", dependencies: ["DocwatchEngine"]),
    .target(name: "DocwatchTesting", dependencies: ["Docwatch"]),
    .target(name: "Docwatch", dependencies: ["DocwatchEngine"]),
    .target(
      name: "DocwatchEngine", dependencies: ["DocwatchHistory", "DocwatchMerge", "DocwatchWatcher"]),
    .target(
      name: "DocwatchHistory", dependencies: ["DocwatchFiles", "CSodium", "CSQLite", "CZstd"]),
    .target(name: "DocwatchMerge"),
    .target(
      name: "DocwatchWatcher",
      dependencies: [
        "DocwatchFiles", "CLinux",
        .target(name: "CInotifyTools", condition: .when(traits: ["InotifyTools"])),
      ]),
    .target(name: "DocwatchFiles", dependencies: ["CLinux"]),
    .target(name: "CLinux"),
    .systemLibrary(name: "CInotifyTools", providers: [.apt(["libinotifytools0-dev"])]),
    .systemLibrary(name: "CCurl", providers: [.apt(["libcurl4-openssl-dev"])]),
    .systemLibrary(name: "CExpat", providers: [.apt(["libexpat1-dev"])]),
    .systemLibrary(name: "CSodium", providers: [.apt(["libsodium-dev"])]),
    .systemLibrary(name: "CSQLite", providers: [.apt(["libsqlite3-dev"])]),
    .systemLibrary(name: "CZstd", providers: [.apt(["libzstd-dev"])]),

    .target(name: "TestSupport", dependencies: ["Docwatch"], path: "Tests/TestSupport"),
    .executableTarget(name: "DocwatchProbe", dependencies: ["Docwatch"], path: "Tests/Probe"),
    .executableTarget(
      name: "DocwatchBenchmark", dependencies: ["Docwatch"], path: "Tests/Benchmarks/Library"),
    .testTarget(
      name: "DocwatchAppTests", dependencies: ["DocwatchProbe", "DocwatchTesting", "TestSupport"]),
    .testTarget(name: "DocwatchCLITests", dependencies: ["DocwatchCLI", "TestSupport"]),
    .testTarget(
      name: "DocwatchHistoryTests",
      dependencies: ["DocwatchCLI", "DocwatchDaemon", "DocwatchProbe", "TestSupport"],
      exclude: ["Fixtures"]),
    .testTarget(
      name: "DocwatchSyncTests",
      dependencies: ["DocwatchCLI", "DocwatchDaemon", "DocwatchSyncthing", "TestSupport"]),
    .testTarget(name: "DocwatchTests", dependencies: ["DocwatchProbe", "TestSupport"]),
    .testTarget(name: "DocwatchWatcherTests", dependencies: ["DocwatchProbe", "TestSupport"]),
    .testTarget(name: "DocwatchFormatTests", dependencies: ["DocwatchEngine", "TestSupport"]),
    .testTarget(name: "DocwatchMergeTests", dependencies: ["DocwatchMerge", "TestSupport"]),
  ],
  swiftLanguageModes: [.v6]
)
