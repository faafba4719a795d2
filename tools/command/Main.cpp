#include <fmt/ranges.h>

#include <gflags/gflags.h>
#include <glog/logging.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <set>

#include "paddle/function/Plugin.h"
#include "paddle/function/Suggest.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"
#include "paddle/math/io/Draft.h"
#include "paddle/math/io/File.h"
#include "paddle/tools/command/BlasRoom.h"
#include "paddle/tools/command/Command.h"
#include "paddle/tools/command/Launch.h"
#include "paddle/tools/command/Text.h"
#include "paddle_like/simulator/Team.h"

DEFINE_string(plugin, "", "shared libraries with functions of your own, separated by commas");

namespace paddle {
namespace {

using Words = std::vector<std::string>;

[[gnu::used, gnu::section(".preinit_array")]] const auto kBeforeLibraries = &requireRoomForBlas;

bool asksForHelp(const std::string& word) { return word == "--help" || word == "-h"; }

void printOverview(std::FILE* to, const std::vector<Command>& commands) {
  fmt::print(to, "Usage: paddle_like COMMAND [ARGUMENTS]\n\n");
  for (const Command& command : commands)
    fmt::print(to, "  {:9} {}\n", command.name, command.summary);
  fmt::print(to, "\n`paddle_like COMMAND --help` shows a command's flags and an example.\n");
}

void printHelp(const Command& command) {
  fmt::print("Usage: paddle_like {} {}\n{}\n\n", command.name, command.operands, command.summary);
  Words names = command.flags;
  names.emplace_back("plugin");
  for (const std::string& name : names) {
    fmt::print("  --{:12} {}\n", name,
               gflags::GetCommandLineFlagInfoOrDie(name.c_str()).description);
  }
  fmt::print("  --{:12} {}\n", "v",
             "1 logs each call and its path, 2 adds timings, and 3 each case of the sweep");
  fmt::print("  --{:12} {}\n", "vmodule", "the same for some functions, as in MulOp=1,gates=2");
  fmt::print("\nExample:\n  {}\n", command.example);
}

// Sets the flags and returns the other words. gflags' own parser would take any subcommand's flags,
// and exit with 1, which here means a failed comparison.
Words takeFlags(const Words& words, const Command& command) {
  Words known = command.flags;
  known.insert(known.end(), {"plugin", "v", "vmodule", "logtostderr", "log_dir", "minloglevel"});
  Words operands;
  std::set<std::string> given;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->size() < 2 || (*word)[0] != '-') {
      operands.push_back(*word);
      continue;
    }
    const size_t start = (*word)[1] == '-' ? 2 : 1;
    const size_t equals = word->find('=');
    const std::string name = word->substr(start, equals - start);
    if (std::count(known.begin(), known.end(), name) == 0) {
      fail("{0} has no flag --{1}; its flags are --{2}. Usage: paddle_like {0} {3}", command.name,
           name, fmt::join(known, ", --"), command.operands);
    }
    if (!given.insert(name).second)
      fail("--{} is given twice; separate a list's items by commas", name);
    const std::string type = gflags::GetCommandLineFlagInfoOrDie(name.c_str()).type;
    std::string value = "true";
    if (equals != std::string::npos) {
      value = word->substr(equals + 1);
    } else if (type != "bool") {
      if (++word == words.end()) fail("--{} needs a value", name);
      value = *word;
    }
    if (gflags::SetCommandLineOption(name.c_str(), value.c_str()).empty()) {
      fail("--{} takes a value of type {}, not {:?}", name, type, value);
    }
  }
  return operands;
}

int start(const Command& command, const Words& words) {
  const bool helps = std::any_of(words.begin(), words.end(), asksForHelp);
  requireSameOnAllRanks("--help", helps ? "given" : "not given");
  if (helps) {
    if (printsResults()) printHelp(command);
    return 0;
  }
  const Words operands = takeFlags(words, command);
  for (const std::string& name : command.flags) {
    const gflags::CommandLineFlagInfo flag = gflags::GetCommandLineFlagInfoOrDie(name.c_str());
    requireSameOnAllRanks("--" + name,
                          flag.is_default ? "not given" : fmt::format("{:?}", flag.current_value));
  }
  for (const std::string& path : splitList(FLAGS_plugin)) loadPlugin(path);
  return command.run(operands);
}

// Ends the program as the signal would have, but leaves no unfinished file.
void stop(int signal) {
  Draft::removeAll();
  std::raise(signal);
  // The first process of a container ignores it.
  std::_Exit(128 + signal);
}

void cleanUpOnSignals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = stop;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER);
    sigaction(signal, &action, nullptr);
  }
}

int dispatch(Words words) {
  const std::vector<Command> commands = {listCommand(), infoCommand(), runCommand(), checkCommand(),
                                         simulateCommand()};
  if (words.empty() || asksForHelp(words[0]) || words[0] == "help") {
    printOverview(words.empty() ? stderr : stdout, commands);
    return words.empty() ? kExitBadInput : 0;
  }
  if (words[0] == "--version") {
    fmt::print("paddle_like {}\n", libraryVersion());
    return 0;
  }
  // Flags such as --v=1 may come before the command too.
  const std::set<std::string> takeValues = {"--plugin", "--v", "--vmodule"};
  auto name = words.begin();
  while (name + 1 < words.end() &&
         ((*name)[0] == '-' || (name > words.begin() && takeValues.count(name[-1]) > 0)))
    ++name;
  Words names;
  for (const Command& command : commands) {
    names.push_back(command.name);
    if (command.name != *name) continue;
    words.erase(name);
    if (command.joinsRanks) joinRanks();
    int status = 0;
    Team(launchedRanks().get()).together([&] { status = start(command, words); });
    return status;
  }
  fail("unknown command {:?}{}", *name, suggest(*name, names));
}

}  // namespace
}  // namespace paddle

int main(int argc, char** argv) {
  paddle::reserveStandardDescriptors();
  paddle::cleanUpOnSignals();
  FLAGS_logtostderr = true;
  google::InitGoogleLogging(argv[0]);
  int status = paddle::kExitBadInput;
  try {
    const int own = paddle::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) paddle::fail("cannot write to standard output");
    status = own;
  } catch (const std::bad_alloc&) {
    std::fputs("paddle_like: out of memory on the host\n", stderr);
  } catch (const std::exception& error) {
    if (paddle::printsResults()) std::fprintf(stderr, "paddle_like: %s\n", error.what());
  }
  paddle::leaveRanks();
  return status;
}
