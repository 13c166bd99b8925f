/// The files of `Page/`, which SwiftPM embeds in the program.
enum PageFiles {
  private static let contents: [String: [UInt8]] = [
    "actions.js": PackageResources.actions_js,
    "address.js": PackageResources.address_js,
    "api.js": PackageResources.api_js,
    "base.css": PackageResources.base_css,
    "chart.js": PackageResources.chart_js,
    "conflict.js": PackageResources.conflict_js,
    "conflicts.js": PackageResources.conflicts_js,
    "diff.css": PackageResources.diff_css,
    "diff.js": PackageResources.diff_js,
    "dom.js": PackageResources.dom_js,
    "file.js": PackageResources.file_js,
    "files.js": PackageResources.files_js,
    "icon.svg": PackageResources.icon_svg,
    "": PackageResources.index_html,
    "lists.js": PackageResources.lists_js,
    "main.js": PackageResources.main_js,
    "overlaps.js": PackageResources.overlaps_js,
    "run.js": PackageResources.run_js,
    "search.js": PackageResources.search_js,
    "timeline.js": PackageResources.timeline_js,
    "views.css": PackageResources.views_css,
    "words.js": PackageResources.words_js,
  ]
  private static let types: [Substring: String] = [
    "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml",
  ]

  static func response(for name: String) -> Response? {
    let type = name.split(separator: ".").last.flatMap { types[$0] } ?? "text/html"
    return contents[name].map { Response(type: type + "; charset=utf-8", body: $0) }
  }
}
