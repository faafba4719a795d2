#include "paddle/testing/SweepTests.h"

#include <algorithm>
#include <cerrno>

#include "paddle/function/Suggest.h"
#include "paddle/testing/Shrink.h"
#include "paddle/testing/TestMain.h"

namespace paddle {
namespace {

class SweepTest : public ::testing::Test {
 public:
  explicit SweepTest(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

void addTest(const std::string& suite, const std::string& name, const std::string& parameter,
             const std::function<void()>& body) {
  ::testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, parameter.c_str(), __FILE__,
                          __LINE__, [=] { return new SweepTest(body); });
}

void addTestsOf(const std::string& type) {
  std::vector<Case> cases;
  try {
    cases = casesOf(type);
  } catch (const Exception& error) {
    return addTest(type, "HasCases", "", [why = std::string(error.what())] { FAIL() << why; });
  }
  for (const TwinPair& pair : pairsOf(type)) {
    for (const Case& item : cases) {
      addTest(type + "/" + pair.title, item.name, item.config.toString(), [=] {
        if (deviceOfFunction(pair.actual) == DEVICE_TYPE_GPU) PADDLE_NEEDS_GPU();
        expectAgreement(pair.expected, pair.actual, item);
      });
    }
  }
}

std::string rerunLine(const std::string& function) {
  const ::testing::TestInfo* test = ::testing::UnitTest::GetInstance()->current_test_info();
  if (test == nullptr) return "";
  const std::vector<std::string> own = hostFunctionTypes();
  const bool isBuiltin = std::count(own.begin(), own.end(), typeOfFunction(function)) == 0;
  return "\nto run it again: " + shellWord(program_invocation_name) +
         (isBuiltin ? " --builtins" : "") +
         " --gtest_filter=" + shellWord(std::string(test->test_suite_name()) + "." + test->name()) +
         " --seed=" + std::to_string(testSeed());
}

}  // namespace

void expectAgreement(const std::string& expectedName, const std::string& actualName,
                     const Case& item) {
  std::string faults;
  for (const std::string& fault : runAndShrink(expectedName, actualName, item, testSeed()).faults)
    faults += "\n  " + fault;
  if (faults.empty()) return;
  ADD_FAILURE() << actualName << " fails the case " << item.name << " with {"
                << item.config.toString() << "} against " << expectedName << ":" << faults
                << rerunLine(actualName);
}

void registerSweepTests() {
  for (const std::string& type : hostFunctionTypes()) addTestsOf(type);
}

void registerBuiltinSweepTests() {
  const std::vector<std::string> own = hostFunctionTypes();
  for (const std::string& type : functionTypes()) {
    if (std::count(own.begin(), own.end(), type) == 0) addTestsOf(type);
  }
}

}  // namespace paddle
