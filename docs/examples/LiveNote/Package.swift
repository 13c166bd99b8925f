// swift-tools-version: 6.2
import PackageDescription

let package: Package = Package(
  name: "LiveNote",
  dependencies: [.package(name: "Docwatch", path: "../../..")],
  targets: [
    .executableTarget(
      name: "LiveNote", dependencies: [.product(name: "Docwatch", package: "Docwatch")])
  ]
)
