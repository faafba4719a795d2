#include "paddle/testing/SweepTests.h"

#include "paddle/testing/Sweep.h"
#include "paddle/testing/TensorCheck.h"
#include "paddle/testing/TestMain.h"

namespace paddle {
namespace {

class SweepTest : public ::testing::Test {
 public:
  SweepTest(std::string expected, std::string actual, Case item)
      : expected_(std::move(expected)), actual_(std::move(actual)), item_(std::move(item)) {}

  void TestBody() override {
    if (deviceOfFunction(actual_) == DEVICE_TYPE_GPU) PADDLE_NEEDS_GPU();
    expectAgreement(expected_, actual_, item_);
  }

 private:
  std::string expected_;
  std::string actual_;
  Case item_;
};

void registerSuite(const std::string& suite, const std::string& expected, const std::string& actual,
                   const std::vector<Case>& cases) {
  const auto& registrar = FunctionBase::funcRegistrar_;
  if (!registrar.hasType(expected) || !registrar.hasType(actual)) return;
  for (const Case& item : cases) {
    ::testing::RegisterTest(suite.c_str(), item.name.c_str(), nullptr,
                            item.config.toString().c_str(), __FILE__, __LINE__,
                            [=] { return new SweepTest(expected, actual, item); });
  }
}

}  // namespace

void expectAgreement(const std::string& expectedName, const std::string& actualName,
                     const Case& item) {
  SCOPED_TRACE(actualName + " " + item.config.toString() + ", case " + item.name +
               ", --seed=" + std::to_string(testSeed()));
  const CaseRun run = runCase(expectedName, actualName, item, testSeed());
  for (const std::string& fault : run.faults) ADD_FAILURE() << fault;
  for (const CaseRun::Output& output : run.outputs) {
    autotest::TensorCheckErr(output.expected, output.actual, output.tolerance);
  }
}

void registerSweepTests() {
  for (const std::string& type : functionTypes()) {
    const std::vector<Case> cases = casesOf(type);
    registerSuite(type + "/CpuVsRef", type + "-REF", type + "-CPU", cases);
    registerSuite(type + "/GpuVsCpu", type + "-CPU", type + "-GPU", cases);
  }
}

}  // namespace paddle
