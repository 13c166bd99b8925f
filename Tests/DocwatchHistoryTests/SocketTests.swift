import Docwatch
import Foundation
import TestSupport
import Testing

/// The daemon's protocol, through a client that shares no code with it.
struct SocketTests {
  private let sandbox: Sandbox
  private var daemon: Child

  private static let prelude: String = """
    import json, os, socket, struct
    W = os.path.abspath('w')
    os.chdir('home/.local/state/docwatch')
    class Client:
        def __init__(self):
            self.socket = socket.socket(socket.AF_UNIX); self.socket.connect('daemon.sock')
            self.lines = self.socket.makefile('rb')
        def send(self, request, **more):
            self.socket.sendall(json.dumps(dict(version=1, request=request, **more)).encode() + b'\\n')
        def read(self): return json.loads(self.lines.readline())
        def ask(self, request, **more): self.send(request, **more); return self.read()
    def write(name, text):
        with open(f'{W}/{name}', 'w') as f: f.write(text)
    def events(answer): return [f"{c['event']} {c['path']}" for c in answer['changes']]

    """

  init() async throws {
    sandbox = try Sandbox()
    try await sandbox.run("echo one > w/f; docwatch add w")
    daemon = try await sandbox.daemon()
  }

  private func python(_ code: String) async throws -> [String] {
    try sandbox.write(Self.prelude + code, to: "client.py")
    return try await sandbox.run("python3 client.py").split(separator: "\n").map(String.init)
  }

  @Test mutating func aCursorOutlivesARestart() async throws {
    let cursor = try await python(
      "print(Client().ask('changes', container=W, since='0')['cursor'])")[0]
    daemon.signal(SIGKILL)
    try await daemon.finish()
    try sandbox.write("two", to: "w/f")
    daemon = try await sandbox.daemon()
    let lines = try await python(
      """
      write('g', 'new')
      print(events(Client().ask('changes', container=W, since='\(cursor)')))
      print(Client().ask('changes', container=W, since='abc-1-1')['error'])
      """)
    #expect(lines == ["['modified f', 'created g']", "expiredCursor"])
    #expect(
      try await sandbox.run("docwatch -C w changes --since \(cursor)").hasPrefix(
        "modified  f\ncreated   g\ncursor "))
  }

  @Test func aSubscriberHearsOfEachChange() async throws {
    let lines = try await python(
      """
      c = Client()
      print(events(c.ask('subscribe', container=W)))
      write('f', 'two'); print(events(c.read()))
      os.remove(W + '/f'); print(events(c.read()))
      """)
    #expect(lines == ["[]", "['modified f']", "['deleted f']"])
  }

  @Test func aSubscriberHearsThatTheContainerIsRemoved() async throws {
    let lines = try await python(
      """
      c = Client(); c.ask('subscribe', container=W); c.socket.settimeout(10)
      os.system(f'docwatch remove {W} > /dev/null'); print(c.read()['error'])
      """)
    #expect(lines == ["unknownContainer"])
  }

  @Test func badRequestsGetErrorsAndTheConnectionGoesOn() async throws {
    let lines = try await python(
      """
      c = Client()
      for line in b'nonsense', b'[' * 60000, b'x' * 3000000, b'{"version":2,"request":"status"}', b'\\xff':
          c.socket.sendall(line + b'\\n'); print(c.read()['error'])
      print(c.ask('dance')['error'], c.ask('barrier', container='/nowhere')['error'], c.ask('changes')['error'])
      print(c.ask('status')['containers'][0]['state'], oct(os.stat('daemon.sock').st_mode & 0o777))
      """)
    #expect(
      lines == [
        "malformed", "malformed", "tooLarge", "unsupportedVersion", "malformed",
        "unknownRequest unknownContainer malformed", "watching 0o600",
      ])
  }

  @Test func aStalledClientHoldsNobodyUpAndMissesNothing() async throws {
    let lines = try await python(
      """
      half = Client(); half.socket.sendall(b'{"version":')
      stalled = Client(); stalled.ask('subscribe', container=W)
      names = {f'{i}' + 'x' * 200 for i in range(2500)}
      for name in names: write(name, '')
      print(Client().ask('barrier')['ok'])
      while names: names -= {c['path'] for c in stalled.read()['changes']}
      """)
    #expect(lines == ["True"])
  }

  @Test(.enabled(if: getuid() == 0)) func anotherUserIsTurnedAwayEvenIfTheModeAllows() async throws
  {
    let lines = try await python(
      """
      os.chmod('.', 0o755); os.chmod('daemon.sock', 0o666); os.setuid(65534)
      try: print(Client().ask('status'))
      except (ConnectionError, json.JSONDecodeError): print('turned away')
      """)
    #expect(lines == ["turned away"])
  }
}
