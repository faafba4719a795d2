#include <algorithm>
#include <iostream>
#include <string_view>

#include "paddle/testing/bench/BenchRunner.h"

int main(int argc, char** argv) try {
  constexpr std::string_view kFlag = "--sizes=";
  std::string sizes;
  const auto takesSizes = [&](std::string_view word) {
    if (word.substr(0, kFlag.size()) != kFlag) return false;
    sizes = word.substr(kFlag.size());
    return true;
  };
  argc = static_cast<int>(std::remove_if(argv + 1, argv + argc, takesSizes) - argv);
  paddle::addHostBenchmarks(sizes);
  return paddle::runBenchmarks(argc, argv);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
