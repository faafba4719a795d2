#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "paddle/function/Register.h"
#include "paddle/function/check/CrossCheck.h"
#include "paddle/math/SparsePattern.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

// A host's function with a schema, which counts the calls that reach it.
template <DeviceType kDevice>
class Split : public FunctionBase {
 public:
  static inline int calls = 0;

 private:
  const FunctionSchema* schema() const override {
    static const FunctionSchema instance{
        "",
        {{"parts", KeyType::kInteger, "", ""}},
        {{"whole", {VALUE_TYPE_FLOAT}, ""}},
        {{"left", {VALUE_TYPE_FLOAT}, ""}, {"right", {VALUE_TYPE_FLOAT}, ""}}};
    return &instance;
  }
  void calc(const BufferArgs& /*inputs*/, const BufferArgs& /*outputs*/) override { ++calls; }
};
REGISTER_TYPED_FUNC(TestSplit, CPU, Split);

// A host's function without a schema, which takes one number, and counts its checks.
template <bool kChecksInCalc>
class Picky : public FunctionBase {
 public:
  static inline int checks = 0;

 private:
  void check(const BufferArgs& inputs, const BufferArgs& /*outputs*/) override {
    ++checks;
    if (inputs[0].numElements() != 1) throw Exception("takes one number");
  }
  bool checksInCalc() const override { return kChecksInCalc; }
  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    if (kChecksInCalc) check(inputs, outputs);
    *outputs[0].data<float>() = 1;
  }
};
REGISTER_FUNC("TestPicky-CPU", Picky<false>);
REGISTER_FUNC("TestPickyItself-CPU", Picky<true>);

Array floats(size_t count) { return {VALUE_TYPE_FLOAT, {count}}; }

TEST(Registry, ListsEveryBuiltInWithItsThreeBackEnds) {
  std::vector<std::string> names;
  FunctionBase::funcRegistrar_.forEachType([&](const std::string& name) { names.push_back(name); });
  EXPECT_TRUE(std::is_sorted(names.begin(), names.end()));
  for (const std::string type : {"MulOp", "ApplyGate", "ApplyX", "ApplyY", "ApplyZ", "ApplyZPow",
                                 "ApplyTwoQubitGate", "ApplyFsim", "ApplySwap", "ApplyCircuit",
                                 "Probabilities", "Collapse", "Sample", "Expectation"}) {
    for (const char* suffix : {"-CPU", "-GPU", "-REF"}) {
      EXPECT_EQ(std::count(names.begin(), names.end(), type + suffix), 1) << type << suffix;
    }
  }
}

TEST(Registry, SuggestsTheNearestNameAndKey) {
  EXPECT_REFUSED(makeFunction("Mulop-GPU"), "\"Mulop-GPU\"", "did you mean MulOp-GPU?");
  EXPECT_REFUSED(makeFunction("MulOp-CPU", FuncConfig().set("transA", true)), "MulOp-CPU",
                 "\"transA\"", "did you mean aTrans?");
  EXPECT_REFUSED(makeFunction("MulOp-CPU", FuncConfig().set("scaleT", "two")), "scaleT", "\"two\"");
  EXPECT_REFUSED(FunctionBase::funcRegistrar_.registerClass<FunctionBase>("MulOp-CPU"), "already");
}

TEST(Registry, ChecksAHostsFunctionAgainstItsSchema) {
  EXPECT_REFUSED(makeFunction("TestSplit-CPU"), "TestSplit-CPU", "parts is missing");
  const auto split = makeFunction("TestSplit-CPU", FuncConfig().set("parts", 2));
  EXPECT_EQ(split->getNumInputs(), 1);
  EXPECT_EQ(split->getNumOutputs(), 2);
  const Array shared = floats(4);
  const auto call = [&](const AnyArray& whole, const std::vector<AnyArray>& outputs) {
    split->calc(argsOf({whole}), argsOf(outputs));
  };
  const int before = Split<DEVICE_TYPE_CPU>::calls;
  EXPECT_REFUSED(call(floats(1), {shared}), "2 outputs (left, right)", "got 1");
  EXPECT_REFUSED(call(Array(VALUE_TYPE_INT64, {1}), {shared, floats(1)}), "whole is int64 (1)",
                 "float32");
  EXPECT_REFUSED(
      call(SparseArray(VALUE_TYPE_FLOAT, 1, 1, 0, NO_VALUE, SPARSE_CSR), {shared, floats(1)}),
      "whole must be dense");
  EXPECT_REFUSED(call(Array::view<float>(nullptr, {3}), {shared, floats(1)}), "whole", "no data");
  EXPECT_REFUSED(call(Array::view(static_cast<char*>(shared.data()) + 1, VALUE_TYPE_FLOAT, {1}),
                      {floats(1), floats(1)}),
                 "whole", "multiple of 4");
  EXPECT_REFUSED(call(floats(1), {shared, shared.slice(0, 3, 4)}), "output right",
                 "overlaps output left");
  EXPECT_REFUSED(call(floats(1), {Array::view(shared.data<float>(), {2}, {0}), floats(1)}), "left",
                 "strides (0)");
  EXPECT_EQ(Split<DEVICE_TYPE_CPU>::calls, before);
  call(floats(1), {shared.slice(0, 0, 4, 2), shared.slice(0, 1, 4, 2)});
  EXPECT_EQ(Split<DEVICE_TYPE_CPU>::calls, before + 1);
}

TEST(Registry, RunsAHostsCheckOnceBeforeEachCall) {
  for (const auto& [name, checks] : {std::pair("TestPicky-CPU", &Picky<false>::checks),
                                     std::pair("TestPickyItself-CPU", &Picky<true>::checks)}) {
    const auto picky = makeFunction(name);
    const Array out = Array::of<float>({1}, {7});
    *checks = 0;
    EXPECT_REFUSED(picky->calc(argsOf({floats(2)}), argsOf({out})), "-CPU: takes one number");
    EXPECT_EQ(*out.data<float>(), 7);
    picky->calc(argsOf({floats(1)}), argsOf({out}));
    EXPECT_EQ(*checks, 2);
  }
}

// A child that hangs is ended by its alarm.
TEST(Registry, AForkFindsNothingLocked) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the address sanitizer's own allocator may be locked at a fork";
#endif
  const SparseArray sparse(VALUE_TYPE_FLOAT, 200, 200, 20000, FLOAT_VALUE, SPARSE_CSR);
  Random(testSeed()).fill(sparse);
  const auto useSharedState = [&] {
    functionTypes();
    crossCheckOptions();
    sparse.patternChanged();
    return sparse.checkedPattern()->lines(SPARSE_CSC).indices.size() == sparse.nnz();
  };
  std::atomic<bool> done{false};
  const auto work = [&] {
    while (!done) EXPECT_TRUE(useSharedState());
  };
  std::array<std::thread, 2> threads = {std::thread(work), std::thread(work)};
  for (int round = 0; round < 20 && !HasFailure(); ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(30);
      _exit(useSharedState() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  done = true;
  for (std::thread& thread : threads) thread.join();
}

// A handler that is registered before the first use runs after the statics of that use have gone.
TEST(Registry, OutlivesTheStartOfExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto sampleDuringExit = [] {
    static const auto sample = [] {
      const Array shot(VALUE_TYPE_INT64, {1});
      makeFunction("Sample-CPU", FuncConfig().set("shots", 1))
          ->calc(argsOf({Array::of<complex64>({2}, {0, 1})}), argsOf({shot}));
      return static_cast<int>(*shot.data<int64_t>());
    };
    std::atexit([] { _exit(10 + sample()); });
    std::exit(sample());
  };
  EXPECT_EXIT(sampleDuringExit(), ::testing::ExitedWithCode(11), "");
}

// In a fresh process, which can still hide the machine's GPUs from itself.
TEST(Registry, SaysWhyThereIsNoGpu) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto withoutGpu = [] {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    EXPECT_FALSE(whyNoGpu().empty());
    EXPECT_REFUSED(
        makeFunction("MulOp-GPU")->calc(argsOf({floats(1), floats(1)}), argsOf({floats(1)})),
        "MulOp-GPU: no GPU", whyNoGpu());
    EXPECT_REFUSED(GpuMatrix(1, 1), "no GPU");
    std::exit(HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(withoutGpu(), ::testing::ExitedWithCode(0), "");
}

class Threads : public BackendTest {};
INSTANTIATE_FOR(Threads, "CPU", "GPU");

TEST_P(Threads, EachWithItsOwnFunctionsGetTheSameBits) {
  Random random(testSeed());
  const SparseArray sparse(VALUE_TYPE_COMPLEX64, 256, 256, 5000, FLOAT_VALUE, SPARSE_CSC, place());
  random.fill(sparse);
  const Array dense = random.array(VALUE_TYPE_COMPLEX64, {256, 256}).to(place());
  const Array gate = random.array(VALUE_TYPE_COMPLEX64, {8, 8});
  const auto work = [&] {
    std::optional<GpuScope> scope;
    if (place().isGpu()) scope.emplace(HPPL_THREAD_STREAM_1);
    const Array first(VALUE_TYPE_COMPLEX64, {256, 256}, place());
    const Array second(VALUE_TYPE_COMPLEX64, {256, 256}, place());
    for (int round = 0; round < 5; ++round) {
      call("MulOp", {}, {sparse, dense}, first);
      call("MulOp", FuncConfig().set("bConj", true), {first, dense}, second);
      call("ApplyGate", FuncConfig().set("targets", {7, 0, 3}), {gate}, second);
    }
    return second.to(Place::cpu());
  };
  // The threads run first, so that they race to analyse the pattern that they share.
  std::vector<Array> results(8);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (Array& result : results) threads.emplace_back([&] { result = work(); });
  for (std::thread& thread : threads) thread.join();
  const Array alone = work();
  for (const Array& result : results) TensorCheckEqual(alone, result);
}

}  // namespace
}  // namespace paddle
