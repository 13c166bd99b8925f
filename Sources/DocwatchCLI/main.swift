import DocwatchYAML
import Glibc

LibYAML.use()
exit(Program.run(Invocation.processArguments).rawValue)
