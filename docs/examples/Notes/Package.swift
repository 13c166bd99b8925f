// swift-tools-version: 6.2
import PackageDescription

let package: Package = Package(
  name: "Notes",
  dependencies: [.package(name: "Docwatch", path: "../../..")],
  targets: [
    .executableTarget(
      name: "Notes", dependencies: ["CGTK", .product(name: "Docwatch", package: "Docwatch")],
      resources: [.embedInCode("Window/window.ui"), .embedInCode("Window/style.css")]),
    .systemLibrary(name: "CGTK", pkgConfig: "gtk4", providers: [.apt(["libgtk-4-dev"])]),
  ],
  swiftLanguageModes: [.v6]
)
