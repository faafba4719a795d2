#include "paddle/testing/TestMain.h"

#include <gflags/gflags.h>
#include <glog/logging.h>

#include <iostream>
#include <map>

#include "paddle/testing/SweepTests.h"

DEFINE_bool(builtins, false, "also runs the sweep of paddle_like's own functions");
DEFINE_bool(require_gpu, false, "a test that the GPU cannot run fails, instead of being skipped");
DEFINE_uint64(seed, 1, "seeds the random data");

namespace paddle {
namespace {

class GpuGate : public ::testing::EmptyTestEventListener {
  void OnTestStart(const ::testing::TestInfo& /*test*/) override { PADDLE_NEEDS_GPU(); }
};

// Counts skips by their reason. With `brief` it stands in for gtest's printer, which would give
// each of thousands of skips its own lines.
class Summary : public ::testing::EmptyTestEventListener {
 public:
  explicit Summary(bool brief) : brief_(brief) {}

 private:
  void OnTestEnd(const ::testing::TestInfo& test) override {
    const ::testing::TestResult& result = *test.result();
    for (int i = 0; i < result.total_part_count(); ++i) {
      const ::testing::TestPartResult& part = result.GetTestPartResult(i);
      if (part.skipped()) ++skips_[part.summary()];
      if (part.failed() && brief_) {
        std::cout << "FAILED " << test.test_suite_name() << "." << test.name() << "\n" << part;
      }
    }
  }

  void OnTestProgramEnd(const ::testing::UnitTest& tests) override {
    for (const auto& [reason, count] : skips_) std::cout << count << " skipped: " << reason << "\n";
    std::cout << tests.successful_test_count() << " passed, " << tests.failed_test_count()
              << " failed, " << tests.skipped_test_count() << " skipped\n"
              << std::flush;
  }

  bool brief_;
  std::map<std::string, int> skips_;
};

}  // namespace

int runTests(int argc, char** argv, bool allNeedGpu) {
  ::testing::InitGoogleTest(&argc, argv);
  FLAGS_logtostderr = true;
  gflags::ParseCommandLineFlags(&argc, &argv, true);
  google::InitGoogleLogging(argv[0]);
  if (FLAGS_builtins) registerBuiltinSweepTests();
  if (::testing::UnitTest::GetInstance()->total_test_count() == 0) {
    std::cerr
        << "There is no test. The sweep needs a registered function with cases and two twins; "
           "a static library drops a file that only registers. --builtins runs paddle_like's "
           "own.\n";
    return 1;
  }

  ::testing::TestEventListeners& listeners = ::testing::UnitTest::GetInstance()->listeners();
  const bool brief = GTEST_FLAG_GET(brief);
  if (brief) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new Summary(brief));
  if (allNeedGpu) listeners.Append(new GpuGate());
  return RUN_ALL_TESTS();
}

uint64_t testSeed() { return FLAGS_seed; }

void skipForGpu(const std::string& reason) {
  if (FLAGS_require_gpu) GTEST_FAIL() << "--require_gpu is set, but " << reason;
  GTEST_SKIP() << reason;
}

}  // namespace paddle
