// The main function of a test program, and what its flags mean for a test.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "paddle/math/base/Machine.h"

namespace paddle {

/// Runs every test, and ends with the line "N passed, N failed, N skipped". Besides gtest's flags
/// and glog's it takes --builtins, --require_gpu and --seed. With `allNeedGpu`, each test starts as
/// if with PADDLE_NEEDS_GPU.
int runTests(int argc, char** argv, bool allNeedGpu = false);

/// The value of --seed.
uint64_t testSeed();

/// Skips the running test because the GPU cannot run it, or fails it under --require_gpu.
void skipForGpu(const std::string& reason);

}  // namespace paddle

/// Leaves the test, or its SetUp, if there is no GPU.
#define PADDLE_NEEDS_GPU() \
  if (::paddle::gpuCount() == 0) return ::paddle::skipForGpu("no GPU: " + ::paddle::whyNoGpu())

/// Leaves it if the GPU has less than this many GiB free.
#define PADDLE_NEEDS_GPU_GIB(count)                     \
  if (::paddle::gpuFreeBytes() < (size_t{count} << 30)) \
  return ::paddle::skipForGpu("this needs " #count " GiB free on the GPU")
