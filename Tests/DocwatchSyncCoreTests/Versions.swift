import DocwatchFormats
import DocwatchHistory
import DocwatchSystem
import Foundation

@testable import DocwatchSync

func id(_ content: String, at time: Int) -> Version.ID {
  Version.ID(hash: ContentHash(of: Data(content.utf8)), modified: Timestamp(nanoseconds: time))
}

/// A version whose content is its time. With `after`, its author vouches for that parent.
func version(_ time: Int, by author: Device, _ vector: Vector? = nil, after: Version? = nil)
  -> Version
{
  var version = Version(id: id("\(time)", at: time), author: author, vector: vector)
  version.after = after?.id
  version.isExact = after != nil
  return version
}

/// A history that has these contents, and no earlier versions.
func archive(of contents: [Data], as syntax: FileSyntax) -> Archive {
  Archive(
    content: { hash in contents.first { ContentHash(of: $0) == hash } }, versions: { [] },
    syntax: { _ in syntax })
}
