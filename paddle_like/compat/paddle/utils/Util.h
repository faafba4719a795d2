// The start of a program in Paddle's style.
#pragma once

#include <gflags/gflags.h>
#include <glog/logging.h>

#include "paddle/math/Stream.h"

namespace paddle {

/// Parses gflags and starts glog, as Paddle's programs do. The library works without it.
inline void initMain(int argc, char** argv) {
  FLAGS_logtostderr = true;
  gflags::ParseCommandLineFlags(&argc, &argv, false);
  if (!google::IsGoogleLoggingInitialized()) google::InitGoogleLogging(argv[0]);
}

}  // namespace paddle
