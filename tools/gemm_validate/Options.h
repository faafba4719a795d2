// The flags of Arm Compute Library's cl_gemm validation example, with its defaults.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "paddle/math/ValueType.h"

namespace paddle {

struct GemmOptions {
  /// Throws for an unknown flag or a bad value.
  explicit GemmOptions(const std::vector<std::string>& arguments);

  /// One "Label : value" line for each parameter.
  std::string parameterBlock() const;
  static const char* usage();

  ValueType type = VALUE_TYPE_FLOAT;
  int m = 7, n = 3, k = 5, batch = 1;
  float alpha = 1, beta = 0;
  /// Of A, B and the result. Arm adds its offsets.
  std::array<int, 3> offsets = {10, 10, 10};
  std::array<float, 3> scales = {1.0F / 255, 1.0F / 255, 1.0F / 255};
  bool bias = true;
  std::optional<uint64_t> seed;
  bool validate = true;
  int iterations = 1;
  std::string device = "auto";
  bool help = false;

 private:
  void read(const std::string& argument);
};

}  // namespace paddle
