/// The release that both programs belong to.
package enum Release {
  package static let version: String = "0.1.0"
}
