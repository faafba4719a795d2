// $PADDLE_LIKE_TEST_VECTORS holds all the tests to one instruction set: AVX2, or the baseline.
#include "paddle/math/base/Simd.h"
#include "paddle/testing/Support.h"

#include <hwy/highway.h>

namespace paddle {
namespace {

class Vectors : public ::testing::Environment {
  void SetUp() override {
    const char* wanted = std::getenv("PADDLE_LIKE_TEST_VECTORS");
    if (wanted == nullptr) return;
    // Better instruction sets have lower bits.
    int64_t chosen = std::string(wanted) == "baseline" ? HWY_STATIC_TARGET : 0;
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      if (std::string(wanted) == hwy::TargetName(target)) chosen = target;
    }
    ASSERT_NE(chosen, 0) << "this processor or build has no " << wanted;
    hwy::DisableTargets(chosen - 1);
    ASSERT_EQ(cpuInfo().vectorInstructions, hwy::TargetName(chosen));
    std::cout << "vector instructions: " << hwy::TargetName(chosen) << '\n';
  }
};

[[maybe_unused]] const auto* const kRegistered = ::testing::AddGlobalTestEnvironment(new Vectors);

}  // namespace
}  // namespace paddle
