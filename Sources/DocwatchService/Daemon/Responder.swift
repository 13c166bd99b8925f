import DocwatchHistory
import DocwatchSystem
import FoundationEssentials
import Glibc

/// Answers requests on the daemon's socket.
struct Responder: Sendable {
  /// How many changes go into one line.
  private static let pageSize: Int = 1000

  let registry: Registry
  let subscribers: Subscribers

  @Sendable func respond(to line: Data?, from client: LineServer.Client) {
    guard let line else {
      return client.fail("tooLarge", "A request may have \(LineServer.longestLine) bytes.")
    }
    guard let request = try? JSONDecoder().decode(Request.self, from: line) else {
      return client.fail(
        "malformed",
        #"A request is a JSON object on one line, such as {"version":1,"request":"status"}."#)
    }
    guard request.version == Request.protocolVersion else {
      return client.fail(
        "unsupportedVersion", "This daemon speaks version \(Request.protocolVersion).")
    }
    registry.current { respond(to: request, about: $0, from: client) }
  }

  private func respond(
    to request: Request, about all: [ContainerWatch], from client: LineServer.Client
  ) {
    let root = request.container.map { $0.isAbsolute ? $0.canonical() : $0 }
    let chosen = all.filter { root == nil || $0.record.root == root }
    if let root, chosen.isEmpty {
      return client.fail(
        "unknownContainer", "\(root) is not the absolute path of a registered container.")
    }
    switch request.request {
    case "status":
      client.send(Self.status(of: chosen))
    case "barrier":
      chosen.forAll({ $0.barrier(then: $1) }, then: { client.send(Self.status(of: chosen)) })
    case "changes", "subscribe":
      let isSubscription = request.request == "subscribe"
      guard let watch = chosen.first, root != nil,
        let cursor = request.since ?? (isSubscription ? HistoryTransaction.lastCursor : nil)
      else { return client.fail("malformed", #"This request needs "container" and "since"."#) }
      watch.barrier {
        sendChanges(of: watch, since: cursor, to: client, as: isSubscription ? .first : .only)
      }
    default:
      client.fail("unknownRequest", "The requests are status, barrier, changes and subscribe.")
    }
  }

  private enum Page {
    case only
    /// Of a subscription, whose later pages are sent only if they hold something.
    case first, later
  }

  private func sendChanges(
    of watch: ContainerWatch, since cursor: String, to client: LineServer.Client, as kind: Page
  ) {
    let root = watch.record.root
    let generation = subscribers.generation(of: root)
    watch.withStore { store in
      do throws(DocwatchError) {
        let page = try store.read { try $0.changes(since: cursor, limit: Self.pageSize) }
        let answer = JSONLine { line in
          line.add("ok", true)
          line.add("changes", page.changes.map { $0.json(path: $0.version.bytePath) })
          line.add("cursor", page.cursor)
          line.add("more", page.hasMore)
        }
        if kind == .only { return client.send(answer) }
        // Nothing is queued for a subscriber: once it has read this, it gets all since, folded.
        client.send(kind == .later && page.changes.isEmpty ? [] : Array(answer.text.utf8)) {
          subscribers.wait(for: root, after: page.hasMore ? nil : generation, client) {
            resume(root, since: page.cursor, for: client)
          }
        }
      } catch {
        client.fail(error.code.description, error.description)
      }
    }
  }

  private func resume(_ root: BytePath, since cursor: String, for client: LineServer.Client) {
    registry.current { all in
      guard let watch = all.first(where: { $0.record.root == root }) else {
        return client.fail("unknownContainer", "\(root) is no longer registered.")
      }
      sendChanges(of: watch, since: cursor, to: client, as: .later)
    }
  }

  private static func status(of watches: [ContainerWatch]) -> JSONLine {
    let containers = watches.map { watch in
      let condition = watch.condition.withLock { $0 }
      return DaemonStatus.Container(
        watch.record.root,
        state: condition.isScanning
          ? "scanning" : condition.failure == nil ? "watching" : "failing",
        warning: condition.failure?.description, syncWarning: watch.sync?.warning)
    }
    return JSONLine { line in
      line.add("ok", true)
      line.add(
        fieldsOf: DaemonStatus(release: Release.version, pid: Int(getpid()), containers: containers)
      )
    }
  }
}

extension LineServer.Client {
  fileprivate func send(_ line: JSONLine) {
    send(Array(line.text.utf8))
  }

  fileprivate func fail(_ code: String, _ message: String) {
    send(
      JSONLine { line in
        line.add("ok", false)
        line.add("error", code)
        line.add("message", message)
      })
  }
}
