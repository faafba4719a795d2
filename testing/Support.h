// Helpers for the project's own tests.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "paddle/function/Function.h"
#include "paddle/testing/TensorCheck.h"
#include "paddle/testing/TestMain.h"

namespace paddle {

using autotest::TensorCheckEqual;
using autotest::TensorCheckErr;

/// Whether `text` contains each of `parts`.
inline ::testing::AssertionResult mentions(const std::string& text,
                                           const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos) {
      return ::testing::AssertionFailure() << "\"" << part << "\" is not in: " << text;
    }
  }
  return ::testing::AssertionSuccess();
}

/// Whether `action` throws our exception, with each of `parts` in its message.
inline ::testing::AssertionResult refuses(const std::function<void()>& action,
                                          const std::vector<std::string>& parts) {
  try {
    action();
  } catch (const Exception& error) {
    return mentions(error.what(), parts);
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

#define EXPECT_REFUSED(statement, ...) EXPECT_TRUE(refuses([&] { statement; }, {__VA_ARGS__}))

inline std::unique_ptr<FunctionBase> makeFunction(const std::string& name,
                                                  const FuncConfig& config = {}) {
  auto function = FunctionBase::funcRegistrar_.createByType(name);
  function->init(config);
  return function;
}

/// What glog prints during `action`, at this level of --v.
inline std::string logged(int level, const std::function<void()>& action) {
  const int outer = FLAGS_v;
  FLAGS_v = level;
  ::testing::internal::CaptureStderr();
  action();
  FLAGS_v = outer;
  return ::testing::internal::GetCapturedStderr();
}

inline size_t plansDuring(const std::function<void()>& action) {
  const std::string log = logged(2, action);
  size_t plans = 0;
  for (size_t at = 0; (at = log.find("  plan: ", at)) != std::string::npos; ++at) ++plans;
  return plans;
}

/// Without those that tests register, whose names start with Test.
inline std::vector<std::string> builtinTypes() {
  std::vector<std::string> types = functionTypes();
  types.erase(std::remove_if(types.begin(), types.end(),
                             [](const std::string& type) { return type.rfind("Test", 0) == 0; }),
              types.end());
  return types;
}

/// A test that runs for each suffix that it is instantiated with: "REF", "CPU" or "GPU".
class BackendTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "GPU") PADDLE_NEEDS_GPU();
  }

  static Place place() { return GetParam() == "GPU" ? Place::gpu() : Place::cpu(); }

  template <class T>
  static Array placed(const TensorShape& shape, const std::vector<T>& values) {
    return Array::of(shape, values).to(place());
  }

  static void call(const std::string& type, const FuncConfig& config,
                   const std::vector<AnyArray>& inputs, const AnyArray& output,
                   ArgType argType = ASSIGN_TO) {
    makeFunction(type + "-" + GetParam(), config)->calc(argsOf(inputs), argsOf({output}, argType));
  }
};

#define INSTANTIATE_FOR(Suite, ...)                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(__VA_ARGS__), \
                           [](const auto& instance) { return instance.param; })

/// A test with a folder of its own, which is removed afterwards.
class FolderTest : public ::testing::Test {
 protected:
  FolderTest() : folder_(::testing::TempDir() + "paddle_like_XXXXXX") {
    PCHECK(mkdtemp(folder_.data()) != nullptr);
  }
  ~FolderTest() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  std::string read(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
    return bytes.str();
  }

 private:
  std::string folder_;
};

/// The folder of outside test data: $PADDLE_LIKE_SHARED, or else the one named at build time.
inline std::filesystem::path sharedFolder() {
  const char* chosen = std::getenv("PADDLE_LIKE_SHARED");
  return chosen != nullptr ? chosen : PADDLE_LIKE_SHARED;
}

}  // namespace paddle
