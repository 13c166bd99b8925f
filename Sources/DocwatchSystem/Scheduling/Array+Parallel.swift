import CLinux

extension Array where Element: Sendable {
  /// Hands `consume` the result of `work` for each index, in order and on the calling thread.
  ///
  /// Threads that end with the call work ahead, if there are processors for them and enough
  /// elements to repay their start. An element's work should take some tens of microseconds.
  package func forEachInParallel<Output: Sendable>(
    _ work: @escaping @Sendable (Element) -> Output, then consume: (_ index: Int, Output) -> Void
  ) {
    let threads = count < 8 ? 1 : Swift.min(count / 4, Int(dw_processor_count()), 8)
    guard threads > 1 else {
      for index in indices { consume(index, work(self[index])) }
      return
    }
    let progress = Guarded((taken: 0, outputs: [Output?](repeating: nil, count: count)))
    let workOnNext: @Sendable () -> Bool = {
      let index = progress.withLock { progress in
        progress.taken += 1
        return progress.taken - 1
      }
      guard index < count else { return false }
      let output = work(self[index])
      progress.signal { $0.outputs[index] = output }
      return true
    }
    // The caller does whatever the others do not, so none of them has to start.
    for _ in 1..<threads { try? Threads.start { while workOnNext() {} } }
    for index in indices {
      while progress.withLock({ $0.outputs[index] == nil }), workOnNext() {}
      consume(index, progress.wait { $0.outputs[index].take() })
    }
  }
}
