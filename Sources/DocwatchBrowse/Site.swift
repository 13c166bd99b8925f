import DocwatchSystem
import FoundationEssentials

/// Which path leads where. A GET changes no file.
struct Site: Sendable {
  private struct Failure: Encodable {
    let error: String
  }

  let gate: Gate = Gate()
  let folder: BrowsedFolder

  @Sendable func respond(to request: Request) -> Response {
    let name = String(decoding: request.path.utf8.dropFirst(gate.prefix.utf8.count), as: UTF8.self)
    do {
      if let action = Actions.all[name] {
        guard request.method == "POST" else {
          return Response(refusing: 405, "A change needs POST.")
        }
        return try Response(
          json: folder.change { try action(Actions(workspace: $0, body: request.body))() })
      }
      guard request.method == "GET" else { return Response(refusing: 405, "This takes GET.") }
      if let file = PageFiles.response(for: name) { return file }
      guard let view = Views.all[name] else {
        return Response(refusing: 404, "There is no such page.")
      }
      try folder.catchUp()
      return try view(Views(workspace: folder.workspace(), query: request.query))()
    } catch {
      let failure = error as? DocwatchError
      let status: UInt32 = failure == nil ? 400 : failure?.code == .notFound ? 404 : 409
      let reason =
        (error as? Refusal)?.reason ?? failure?.description ?? "The request is malformed."
      return (try? Response(json: Failure(error: reason), status: status))
        ?? Response(refusing: status, reason)
    }
  }
}
