import DocwatchSystem
import DocwatchYAML
import Glibc

LibYAML.use()
exit(Program.run(BytePath.processArguments).rawValue)
