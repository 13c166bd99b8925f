import DocwatchMerge
import DocwatchSystem
import FoundationEssentials

extension FileMerge.Kind {
  package init(of path: BytePath) {
    self = [".json", ".jsonc"].contains(where: path.text.lowercased().hasSuffix) ? .json : .text
  }

  /// Nil if the edits overlap, or if a side is not the JSON that its name promises.
  package func mergeCleanly(base: Data, _ first: Data, _ second: Data) -> Data? {
    let result = try? FileMerge.merge(
      base: [UInt8](base), ours: [UInt8](first), theirs: [UInt8](second), as: self, labels: ("", "")
    )
    return result.flatMap { $0.conflicts == 0 ? Data($0.bytes) : nil }
  }
}
