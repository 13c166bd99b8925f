import DocwatchSystem

/// Which files a ``DirectoryWatcher`` leaves out. Later sources override earlier ones: the
/// defaults, then each `.docwatchignore` from the watched folder down, then ``patterns``.
public struct IgnoreRules: Sendable {
  /// Whether to leave out editors' litter, `.git`, and sync tools' own files.
  public var usesDefaults: Bool
  /// Whether to follow `.docwatchignore`.
  public var usesIgnoreFile: Bool
  /// Further patterns, in gitignore syntax.
  public var patterns: [String]
  /// If set, only files that match it are watched.
  package var scope: [Glob]?
  /// Whether to leave out what git's ignore files name, too. `.docwatchignore` can bring that back.
  package var usesGitignore: Bool = false
  /// The folder above the watched one from which on ignore files count. Nil is the watched one.
  package var top: BytePath?

  /// Creates rules.
  public init(patterns: [String] = [], usesDefaults: Bool = true, usesIgnoreFile: Bool = true) {
    self.patterns = patterns
    self.usesDefaults = usesDefaults
    self.usesIgnoreFile = usesIgnoreFile
  }

  /// Names too short or too random to tell from a person's, such as sed's and rsync's, are not
  /// here; they are gone before a new name has settled.
  static let defaults: String = """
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
    # Browsers' unfinished downloads
    *.crdownload
    *.opdownload
    *.part
    .com.google.Chrome.*
    .org.chromium.Chromium.*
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
