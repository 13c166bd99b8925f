import Docwatch
import Foundation

extension DocumentHandle {
  /// The last part of `path`.
  var fileName: String { URL(filePath: path).lastPathComponent }
}
