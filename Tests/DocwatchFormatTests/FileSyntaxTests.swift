import DocwatchFormats
import DocwatchSystem
import Testing

@Suite struct FileSyntaxTests {
  @Test(arguments: [
    ("a/B.YML", "yaml"), (".env", "env"), (".env.local", "env"), (".env.json", "json"),
    ("a.cfg", "ini"),
    ("a.ndjson", "lines"), ("a.tsv", "csv"), ("a.markdown", "markdown"), ("a.md/b", "text"),
    (".envrc", "text"),
  ])
  func theNameDecides(path: String, name: String) {
    #expect(FileSyntax(fileName: path).name == name)
  }

  @Test(arguments: [
    ("a/workspace.json", "newest"), ("b/a/workspace.json", "never"), ("my notes/x", "toml"),
    ("keep.json", "json"),
    ("x.conf", "ini"), ("x.md", "markdown"), ("x.svg", "binary"),
  ])
  func theLastRuleThatFitsDecides(path: String, name: String) {
    let rules = """
      \u{FEFF}*.json merge=never\r
      # a comment\r
      a/workspace.json\ttext merge=newest\r
      "my notes/*" merge=toml
      keep.json !merge
      *.conf merge=ini eol=lf
      *.md merge=/bin/sh
      *.svg -merge
      """
    #expect(FileSyntax(of: BytePath(path), rules: Array(rules.utf8)).name == name)
  }
}
