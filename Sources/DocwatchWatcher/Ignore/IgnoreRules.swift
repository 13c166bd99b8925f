import DocwatchSystem
import FoundationEssentials

/// Which files a ``DirectoryWatcher`` leaves out. Later sources override earlier ones: the
/// defaults, then `.docwatchignore` in the watched folder, then ``patterns``.
public struct IgnoreRules: Sendable {
  /// Whether to leave out editors' litter, `.git`, and sync tools' own files.
  public var usesDefaults: Bool
  /// Whether to follow `.docwatchignore`.
  public var usesIgnoreFile: Bool
  /// Further patterns, in gitignore syntax.
  public var patterns: [String]
  /// If set, only files that match it are watched.
  package var scope: [Glob]?

  /// Creates rules.
  public init(patterns: [String] = [], usesDefaults: Bool = true, usesIgnoreFile: Bool = true) {
    self.patterns = patterns
    self.usesDefaults = usesDefaults
    self.usesIgnoreFile = usesIgnoreFile
  }

  static let fileName: BytePath = ".docwatchignore"
  static let maximumFileSize: Int = 1 << 20

  func list(withFile content: Data) -> IgnoreList {
    var list = IgnoreList()
    list.scope = scope
    if usesDefaults { list.add(Self.defaults.utf8) }
    list.add(content)
    for pattern in patterns { list.add(pattern.utf8) }
    return list
  }

  /// Names too short or too random to tell from a person's, such as sed's and rsync's, are not
  /// here; they are gone before a new name has settled.
  private static let defaults: String = """
    # Editors
    *~
    .*.sw[a-px]
    .#*
    [#]*#
    .~lock.*#
    .*.kate-swp
    .goutputstream-*
    *___jb_tmp___
    *___jb_old___
    # Version control
    .git
    .hg/
    .svn/
    .jj/
    # Sync tools
    .stfolder
    .stversions/
    .syncthing.*.tmp
    ~syncthing~*.tmp
    .dropbox
    .dropbox.cache/
    .sync_*.db*
    .unison.*
    # Filesystems, and the inside of a Kubernetes volume
    .fuse_hidden*
    .nfs[0-9a-f][0-9a-f][0-9a-f][0-9a-f]*
    ..data
    ..data_tmp
    ..[0-9][0-9][0-9][0-9]_*/
    # Docwatch
    .docwatch/
    .docwatch-*.tmp
    """
}
