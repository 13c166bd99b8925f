/// Decides which requests are answered at all.
///
/// | Who | Is kept out by |
/// |---|---|
/// | Another user of the machine | The secret, with which every path begins |
/// | Another site in the user's browser | That too, and what the browser says of a request's origin |
/// | A site that has pointed its own name at 127.0.0.1 | That too, and the `Host` header |
///
/// The secret is in the path and not in a cookie, which a browser would send to every port of this machine.
struct Gate: Sendable {
  /// Sent with every response.
  static let headers: [(String, String)] = [
    (
      "Content-Security-Policy",
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    ("X-Content-Type-Options", "nosniff"), ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-store"),
    ("Cross-Origin-Resource-Policy", "same-origin"), ("Cross-Origin-Opener-Policy", "same-origin"),
  ]
  private static let largestBody: Int = 16 << 20

  /// The secret, between slashes. The system's generator is fit for keys.
  let prefix: String =
    "/" + (0..<32).map { _ in String(Int.random(in: 0..<16), radix: 16) }.joined() + "/"

  @Sendable func refusal(of request: Request) -> Response? {
    let host = request.headers["host"] ?? ""
    guard Self.isLoopback(host), hasSecret(request.path), isOwn(request, host: host) else {
      return Response(
        refusing: 403,
        "Use the address that `docwatch browse` has printed. It is new at each start.")
    }
    guard ["GET", "POST"].contains(request.method) else {
      return Response(refusing: 405, "Use GET or POST.")
    }
    guard request.headers["transfer-encoding"] == nil else {
      return Response(refusing: 411, "Give the body's length.")
    }
    let limit = request.method == "POST" ? Self.largestBody : 0
    guard Int(request.headers["content-length"] ?? "0") ?? .max <= limit else {
      return Response(refusing: 413, "The request is larger than the limit of \(limit) bytes.")
    }
    // No form of another site can send this.
    guard request.method == "GET" || request.headers["content-type"] == "application/json" else {
      return Response(refusing: 415, "Send application/json.")
    }
    return nil
  }

  /// With any port, since `ssh -L` can change that.
  private static func isLoopback(_ host: String) -> Bool {
    let parts = host.split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false)
    return ["127.0.0.1", "localhost"].contains(parts[0])
      && parts.dropFirst().allSatisfy { UInt16($0) != nil }
  }

  /// It takes the same time however much of a guess is right.
  private func hasSecret(_ path: String) -> Bool {
    path.utf8.count >= prefix.utf8.count
      && zip(path.utf8, prefix.utf8).reduce(0) { $0 | ($1.0 ^ $1.1) } == 0
  }

  /// The page itself can be opened from anywhere, as the launcher's file does.
  private func isOwn(_ request: Request, host: String) -> Bool {
    let opensPage =
      request.method == "GET" && request.path == prefix
      && request.headers["sec-fetch-dest"] == "document"
    return [nil, "http://" + host].contains(request.headers["origin"])
      && (opensPage || [nil, "none", "same-origin"].contains(request.headers["sec-fetch-site"]))
  }
}
