#pragma once

#include <string>
#include <vector>

namespace paddle {

constexpr int kExitComparisonFailed = 1;
constexpr int kExitBadInput = 2;

/// A subcommand of `paddle_like`.
struct Command {
  std::string name;
  std::string operands;
  std::string summary;
  /// The names of its gflags.
  std::vector<std::string> flags;
  std::string example;
  /// Takes the words that are not flags, and returns the exit status.
  int (*run)(const std::vector<std::string>& operands);
  /// Whether the ranks that mpirun starts run it together.
  bool joinsRanks = false;
};

Command listCommand();
Command infoCommand();
Command runCommand();
Command checkCommand();
Command simulateCommand();

}  // namespace paddle
