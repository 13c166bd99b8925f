// swift-tools-version: 6.2
import PackageDescription

let package: Package = Package(
  name: "Docwatch",
  products: [
    .library(name: "Docwatch", targets: ["Docwatch"]),
    .library(name: "DocwatchTesting", targets: ["DocwatchTesting"]),
    .library(name: "DocwatchYAML", targets: ["DocwatchYAML"]),
    .library(name: "DocwatchWatcher", targets: ["DocwatchWatcher"]),
    .executable(name: "docwatch", targets: ["DocwatchCLI"]),
    .executable(name: "docwatchd", targets: ["DocwatchDaemon"]),
    .executable(name: "docwatch-browse", targets: ["DocwatchBrowse"]),
  ],
  traits: [
    .trait(
      name: "InotifyTools",
      description: "Watch through libinotifytools (GPL-2), not through inotify's own calls."),
    .default(enabledTraits: ["InotifyTools"]),
  ],
  targets: [
    .executableTarget(
      name: "DocwatchCLI",
      dependencies: [
        "DocwatchEngine", "DocwatchFormats", "DocwatchHistory", "DocwatchMerge", "DocwatchSearch",
        "DocwatchService",
        "DocwatchStorage", "DocwatchSystem", "DocwatchWatcher", "DocwatchWorkspace", "DocwatchYAML",
      ]),
    .executableTarget(
      name: "DocwatchDaemon",
      dependencies: ["DocwatchService", "DocwatchSyncthing", "DocwatchSystem", "DocwatchYAML"]),
    .executableTarget(
      name: "DocwatchBrowse",
      dependencies: [
        "CMicrohttpd", "DocwatchEngine", "DocwatchHistory", "DocwatchMerge", "DocwatchSearch",
        "DocwatchService",
        "DocwatchStorage", "DocwatchSystem", "DocwatchWatcher", "DocwatchWorkspace", "DocwatchYAML",
      ], exclude: ["tsconfig.json", "types.d.ts"], resources: [.embedInCode("Page")]),
    .target(name: "DocwatchSearch", dependencies: ["CPCRE2", "DocwatchSystem"]),
    .target(
      name: "DocwatchSyncthing",
      dependencies: [
        "CCurl", "CExpat", "DocwatchEngine", "DocwatchFormats", "DocwatchHistory",
        "DocwatchService", "DocwatchStorage", "DocwatchSync", "DocwatchSystem", "DocwatchWatcher",
        "DocwatchWorkspace",
      ]),
    .target(
      name: "DocwatchSync",
      dependencies: [
        "DocwatchFormats", "DocwatchHistory", "DocwatchMerge", "DocwatchSystem",
        "DocwatchWorkspace",
      ]),
    .target(
      name: "DocwatchService",
      dependencies: [
        "CLinux", "DocwatchEngine", "DocwatchHistory", "DocwatchStorage", "DocwatchSystem",
        "DocwatchWatcher", "DocwatchWorkspace",
      ]),
    .target(name: "DocwatchYAML", dependencies: ["CYAML", "DocwatchFormats"]),
    .target(name: "DocwatchTesting", dependencies: ["Docwatch", "DocwatchStorage"]),
    .target(
      name: "Docwatch",
      dependencies: [
        "DocwatchEngine", "DocwatchFormats", "DocwatchHistory", "DocwatchStorage", "DocwatchSystem",
        "DocwatchWatcher", "DocwatchWorkspace",
      ]),
    .target(
      name: "DocwatchWorkspace",
      dependencies: [
        "DocwatchEngine", "DocwatchFormats", "DocwatchHistory", "DocwatchMerge", "DocwatchStorage",
        "DocwatchSystem", "DocwatchWatcher",
      ]),
    .target(
      name: "DocwatchEngine",
      dependencies: [
        "DocwatchFormats", "DocwatchHistory", "DocwatchMerge", "DocwatchStorage", "DocwatchSystem",
        "DocwatchWatcher",
      ]),
    .target(
      name: "DocwatchHistory",
      dependencies: [
        "CSQLite", "CSodium", "CZstd", "DocwatchMerge", "DocwatchStorage", "DocwatchSystem",
      ]),
    .target(
      name: "DocwatchFormats", dependencies: ["DocwatchMerge", "DocwatchSystem", "DocwatchWatcher"]),
    .target(name: "DocwatchMerge"),
    .target(
      name: "DocwatchWatcher",
      dependencies: [
        "CLinux", "DocwatchStorage", "DocwatchSystem",
        .target(name: "CInotifyTools", condition: .when(traits: ["InotifyTools"])),
      ]),
    .target(name: "DocwatchStorage", dependencies: ["CLinux", "DocwatchSystem"]),
    .target(name: "DocwatchSystem", dependencies: ["CLinux"]),
    .target(name: "CLinux"),
    .systemLibrary(name: "CInotifyTools", providers: [.apt(["libinotifytools0-dev"])]),
    .systemLibrary(name: "CCurl", providers: [.apt(["libcurl4-openssl-dev"])]),
    .systemLibrary(name: "CExpat", providers: [.apt(["libexpat1-dev"])]),
    .systemLibrary(name: "CMicrohttpd", providers: [.apt(["libmicrohttpd-dev"])]),
    .systemLibrary(name: "CPCRE2", providers: [.apt(["libpcre2-dev"])]),
    .systemLibrary(name: "CSodium", providers: [.apt(["libsodium-dev"])]),
    .systemLibrary(name: "CSQLite", providers: [.apt(["libsqlite3-dev"])]),
    .systemLibrary(name: "CYAML", providers: [.apt(["libyaml-dev"])]),
    .systemLibrary(name: "CZstd", providers: [.apt(["libzstd-dev"])]),

    .target(name: "TestSupport", dependencies: ["Docwatch"], path: "Tests/TestSupport"),
    .target(
      name: "SyncModel",
      dependencies: [
        "DocwatchFormats", "DocwatchHistory", "DocwatchSync", "DocwatchSystem", "DocwatchWorkspace",
        "TestSupport",
      ], path: "Tests/SyncModel"),
    .executableTarget(name: "SyncSimulator", dependencies: ["SyncModel"], path: "Tests/Simulator"),
    .executableTarget(
      name: "DocwatchProbe", dependencies: ["CLinux", "Docwatch", "TestSupport"],
      path: "Tests/Probe"),
    .executableTarget(
      name: "ConfigService", dependencies: ["Docwatch"],
      path: "docs/examples/ConfigService/Sources/ConfigService"),
    .executableTarget(
      name: "DocwatchBenchmark", dependencies: ["Docwatch", "DocwatchStorage"],
      path: "Tests/Benchmarks/Library"),
    .testTarget(
      name: "DocwatchAppTests",
      dependencies: ["Docwatch", "DocwatchProbe", "DocwatchTesting", "TestSupport"]),
    .testTarget(
      name: "DocwatchBrowseTests",
      dependencies: ["DocwatchBrowse", "DocwatchCLI", "DocwatchDaemon", "TestSupport"]),
    .testTarget(
      name: "DocwatchCLITests",
      dependencies: [
        "DocwatchCLI", "DocwatchMerge", "DocwatchService", "DocwatchSystem", "TestSupport",
      ]),
    .testTarget(
      name: "DocwatchHistoryTests",
      dependencies: [
        "Docwatch", "DocwatchCLI", "DocwatchDaemon", "DocwatchEngine", "DocwatchHistory",
        "DocwatchProbe", "DocwatchService", "DocwatchStorage", "DocwatchSystem",
        "DocwatchWorkspace", "TestSupport",
      ],
      exclude: ["Fixtures"]),
    .testTarget(
      name: "DocwatchSyncCoreTests",
      dependencies: [
        "DocwatchFormats", "DocwatchHistory", "DocwatchSync", "DocwatchSystem", "DocwatchWorkspace",
        "SyncModel", "TestSupport",
      ]),
    .testTarget(
      name: "DocwatchSyncTests",
      dependencies: [
        "Docwatch", "DocwatchCLI", "DocwatchDaemon", "DocwatchFormats", "DocwatchHistory",
        "DocwatchService", "DocwatchSync", "DocwatchSyncthing", "DocwatchSystem",
        "DocwatchWorkspace",
        "SyncModel", "TestSupport",
      ]),
    .testTarget(
      name: "DocwatchTests",
      dependencies: [
        "ConfigService", "Docwatch", "DocwatchCLI", "DocwatchProbe", "DocwatchStorage",
        "TestSupport",
      ]),
    .testTarget(
      name: "DocwatchWatcherTests",
      dependencies: [
        "CSQLite", "Docwatch", "DocwatchProbe", "DocwatchStorage", "DocwatchWatcher", "TestSupport",
        .target(name: "CInotifyTools", condition: .when(traits: ["InotifyTools"])),
      ]),
    .testTarget(
      name: "DocwatchFormatTests",
      dependencies: [
        "DocwatchFormats", "DocwatchMerge", "DocwatchSystem", "DocwatchYAML", "TestSupport",
      ]),
    .testTarget(name: "DocwatchMergeTests", dependencies: ["DocwatchMerge", "TestSupport"]),
  ],
  swiftLanguageModes: [.v6]
)
