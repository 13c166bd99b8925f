// swift-tools-version: 6.2
import PackageDescription

let package: Package = Package(
  name: "ConfigService",
  dependencies: [.package(name: "Docwatch", path: "../../..")],
  targets: [
    .executableTarget(
      name: "ConfigService", dependencies: [.product(name: "Docwatch", package: "Docwatch")])
  ]
)
