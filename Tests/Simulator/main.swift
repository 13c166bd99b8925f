import Foundation
import SyncModel

// Runs COUNT schedules from the seed FIRST on, or with one argument prints all that happens in that one.
let numbers: [UInt64] = CommandLine.arguments.dropFirst().compactMap { UInt64($0) }
guard let first = numbers.first else {
  print("Usage: SyncSimulator FIRST [COUNT]")
  exit(2)
}
guard numbers.count > 1 else {
  print(Schedule(seed: first, isTraced: true).world.trace?.joined(separator: "\n") ?? "")
  exit(0)
}
var failures: [Schedule.Fault: [UInt64]] = [:]
var revived: Int = 0
var copies: Int = 0
for seed in first..<first + numbers[1] {
  let schedule = Schedule(seed: seed)
  for fault in schedule.faults { failures[fault, default: []].append(seed) }
  revived += schedule.revivedLines
  copies += schedule.copies
}
print("\(numbers[1]) schedules from seed \(first): \(revived) lines revived, \(copies) copies left")
for fault in Schedule.Fault.allCases {
  print(
    "\(fault): \(failures[fault]?.count ?? 0)",
    failures[fault]?.prefix(30).map(String.init).joined(separator: " ") ?? "")
}
exit(failures.isEmpty ? 0 : 1)
