// A batch system or a container limits the memory of a control group, or of one of its parents.
#pragma once

#include <cstddef>
#include <string>

namespace paddle {

/// The least of `most` and the bytes that this process's groups, of version 1 or 2, leave it.
/// Cached files count as free, since the kernel drops them before it ends a process.
size_t groupFreeBytes(size_t most, const std::string& membership = "/proc/self/cgroup",
                      const std::string& mount = "/sys/fs/cgroup");

}  // namespace paddle
