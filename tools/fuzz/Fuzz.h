// What the fuzz targets share. A reader may refuse its input, and must do nothing worse.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string>

#include "paddle/math/base/Exception.h"

/// Each target defines it.
void readBytes(const std::string& bytes);

/// The path of a file in memory that holds the bytes, until the next call.
inline std::string fileOf(const std::string& bytes) {
  static const int file = memfd_create("fuzz", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one file
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  readBytes({data, data + size});
  return 0;
} catch (const paddle::Exception&) {
  return 0;
}
