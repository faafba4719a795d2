#include "paddle/math/base/ControlGroup.h"

#include <algorithm>
#include <fstream>
#include <optional>

namespace paddle {
namespace {

// Version 1 spells the lack of a limit as a number just below 2^63, and version 2 as "max".
constexpr size_t kNoLimit = size_t{1} << 62;

struct Version {
  const char* folder;
  const char* limit;
  const char* usage;
  /// Of the keys in memory.stat that include a group's children.
  std::string prefix;
};

std::optional<size_t> numberIn(const std::string& path) {
  size_t number = 0;
  return std::ifstream(path) >> number ? std::optional(number) : std::nullopt;
}

size_t freeIn(const std::string& group, const Version& version, size_t most) {
  const size_t limit = numberIn(group + version.limit).value_or(kNoLimit);
  if (limit >= kNoLimit) return most;
  size_t used = numberIn(group + version.usage).value_or(0);
  if (limit - std::min(limit, used) >= most) return most;
  std::ifstream table(group + "memory.stat");
  std::string key;
  for (size_t bytes = 0; table >> key >> bytes;) {
    if (key == version.prefix + "active_file" || key == version.prefix + "inactive_file")
      used -= std::min(used, bytes);
  }
  return std::min(most, limit - std::min(limit, used));
}

}  // namespace

size_t groupFreeBytes(size_t most, const std::string& membership, const std::string& mount) {
  const Version first{"/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"};
  const Version second{"", "memory.max", "memory.current", ""};
  std::ifstream lines(membership);
  // Such as 4:memory:/job/step, or in version 2, 0::/job/step.
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    const bool isFirst = ("," + controllers + ",").find(",memory,") != std::string::npos;
    if (!isFirst && id != "0") continue;
    const Version& version = isFirst ? first : second;
    const std::string root = mount + version.folder;
    // A container may have its own group mounted as the root, which the walk reaches last.
    for (path += path == "/" ? "" : "/"; !path.empty(); path.pop_back()) {
      if (path.back() == '/') most = freeIn(root + path, version, most);
    }
  }
  return most;
}

}  // namespace paddle
