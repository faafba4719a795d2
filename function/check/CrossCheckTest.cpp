#include "paddle/function/check/CrossCheck.h"

#include <unistd.h>

#include <cmath>

#include "paddle/function/Register.h"
#include "paddle/function/WatchedCall.h"
#include "paddle/function/check/Judge.h"
#include "paddle/function/check/SavedCall.h"
#include "paddle/testing/Support.h"
#include "paddle/testing/Sweep.h"

namespace paddle {
namespace {

// out[0] is the sum of the input, with no schema. The key `skip` makes the CPU leave out terms.
template <bool kReference>
class Total : public FunctionBase {
  void init(const FuncConfig& config) override {
    skip_ = kReference ? 0 : config.find<size_t>("skip").value_or(0);
  }
  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    const std::vector<float> terms = inputs[0].array().toVector<float>();
    std::conditional_t<kReference, double, float> sum = 0;
    for (size_t i = 0; i + skip_ < terms.size(); ++i) sum += terms[i];
    *outputs[0].data<float>() = sum;
  }

  size_t skip_ = 0;
};
REGISTER_FUNC("TestTotal-CPU", Total<false>);
REGISTER_FUNC("TestTotal-REF", Total<true>);
REGISTER_FUNC("TestAlone-CPU", Total<false>);

// Writes its seed, or as the reference that number's complement, so that every call is saved.
template <bool kReference>
class Seed : public FunctionBase {
  const FunctionSchema* schema() const override {
    static const FunctionSchema instance = [] {
      FunctionSchema schema{
          "", {{"seed", KeyType::kInteger, "new", ""}}, {}, {{"out", {VALUE_TYPE_INT64}, ""}}};
      schema.seedKey = "seed";
      return schema;
    }();
    return &instance;
  }
  void init(const FuncConfig& config) override { seed_ = config.find<int64_t>("seed").value_or(0); }
  void calc(const BufferArgs& /*inputs*/, const BufferArgs& outputs) override {
    *outputs[0].data<int64_t>() = kReference ? ~seed_ : seed_;
  }

  int64_t seed_ = 0;
};
REGISTER_FUNC("TestSeed-CPU", Seed<false>);
REGISTER_FUNC("TestSeed-REF", Seed<true>);

class Log : public google::LogSink {
 public:
  Log() { google::AddLogSink(this); }
  ~Log() override { google::RemoveLogSink(this); }
  void send(google::LogSeverity, const char*, const char*, int, const google::LogMessageTime&,
            const char* message, size_t length) override {
    text.append(message, length);
  }

  std::string text;
};

class CrossCheck : public FolderTest {
 protected:
  CrossCheck() {
    options_.folder = path("saved");
    setCrossCheck(options_);
  }
  ~CrossCheck() override { setCrossCheck(outer_); }

  static float total(const std::vector<float>& terms, const FuncConfig& config = {},
                     const std::string& name = "TestTotal-CPU") {
    float sum = 0;
    makeFunction(name, config)
        ->calc(argsOf({Array::of({terms.size()}, terms)}), argsOf({Array::view(&sum, {1})}));
    return sum;
  }

  std::vector<std::string> saved() const {
    std::vector<std::string> folders;
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator(path("saved"), none))
      folders.push_back(entry.path());
    return folders;
  }

  CrossCheckOptions options_;
  const FuncConfig wrong_ = FuncConfig().set("skip", 1);

 private:
  CrossCheckOptions outer_ = crossCheckOptions();
};

TEST_F(CrossCheck, CatchesLogsAndSavesAWrongTwin) {
  const Log log;
  EXPECT_EQ(total({1, 2, 4}, wrong_), 3);
  EXPECT_TRUE(mentions(log.text, {"TestTotal-CPU", "TestTotal-REF", "skip=1", "float32 (3)",
                                  "at (0), is 3 instead of 7", "--replay=" + saved().at(0)}));
  EXPECT_EQ(crossCheckSummary().mismatches, 1);

  const CallRecord call = loadCall(saved()[0]);
  const LiveCall live(call, DEVICE_TYPE_CPU);
  const WatchPause pause;
  makeFunction(call.function, call.config)->calc(live.inputs, live.outputs);
  EXPECT_TRUE(
      mentions(Judge(call, twinOf(call.function)).faultIn(live.outputs), {"is 3 instead of 7"}));
}

TEST_F(CrossCheck, ThrowsIfAsked) {
  options_.throws = true;
  setCrossCheck(options_);
  EXPECT_EQ(total({1, 2}), 3);
  EXPECT_REFUSED(total({1, 2}, wrong_), "TestTotal-CPU: the cross-check", "is 1 instead of 3");
}

TEST_F(CrossCheck, CountsWhatItCannotCheck) {
  options_.every = 10;
  options_.maxBytes = 100;
  setCrossCheck(options_);
  for (int i = 0; i < 30; ++i) {
    total(std::vector<float>(i < 20 ? 2 : 25));
    total({1}, {}, "TestAlone-CPU");
  }
  EXPECT_EQ(crossCheckSummary().toString(),
            "2 calls checked, with 0 mismatches; 1 too large to check; 3 skipped");
  options_.every = 0;
  setCrossCheck(options_);
  total({1, 2}, wrong_);
  EXPECT_EQ(crossCheckSummary().checked, 0);
}

TEST_F(CrossCheck, SavesWithinItsLimits) {
  options_.maxSavedBytes = 12;
  options_.maxSavedCalls = 4;
  setCrossCheck(options_);
  const Log log;
  total({1, 2, 3}, wrong_);
  total({1, 2}, FuncConfig(wrong_).set("own", std::pair(1, 2)));
  for (int i = 0; i < 3; ++i) total({1, 2}, wrong_);
  EXPECT_EQ(saved().size(), 2);
  EXPECT_TRUE(mentions(
      log.text, {"16 bytes pass the limit of 12", "the key own is an object", "only the first 4"}));
}

// Terms whose float32 sum, taken in order, has few right digits or none.
std::vector<std::vector<float>> hardSums() {
  constexpr size_t kCount = 40000;
  std::vector<std::vector<float>> sums(4, std::vector<float>(kCount, 0.1F));
  Random random(testSeed());
  for (size_t i = 0; i < kCount; ++i) {
    if (i >= 3 * kCount / 4) sums[1][i] = -0.3F;
    sums[2][i] = i % 2 == 0 ? 0.1F : -0.1001F;
    sums[3][i] = i < kCount / 2 ? random.uniform(-1e8, 1e8) : -sums[3][i - kCount / 2];
  }
  sums.push_back({1e20F, 1, -1e20F});
  return sums;
}

TEST_F(CrossCheck, LongAndCancellingSumsRaiseNoAlarm) {
  for (const std::vector<float>& terms : hardSums()) total(terms);
  EXPECT_EQ(crossCheckSummary().toString(),
            "5 calls checked, with 0 mismatches; 0 too large to check; 0 skipped");
}

TEST_F(CrossCheck, ATwinAndASavedCallGetTheSeedThatWasDrawn) {
  const Array state = Random(testSeed()).array(VALUE_TYPE_COMPLEX128, {1024});
  const Array shots(VALUE_TYPE_INT64, {50});
  const FuncConfig unseeded = FuncConfig().set("shots", 50);
  makeFunction("Sample-CPU", unseeded)->calc(argsOf({state}), argsOf({shots}));
  EXPECT_EQ(crossCheckSummary().toString(),
            "1 calls checked, with 0 mismatches; 0 too large to check; 0 skipped");

  const Array drawn(VALUE_TYPE_INT64, {1});
  makeFunction("TestSeed-CPU")->calc({}, argsOf({drawn}));
  EXPECT_EQ(loadCall(saved().at(0)).config.get<int64_t>("seed"), *drawn.data<int64_t>());

  const CallRecord old = recordCall("Sample-CPU", unseeded, argsOf({state}), argsOf({shots}));
  EXPECT_EQ(loadCall(saveCall(old, path("old"))).config.get<int64_t>("seed"), 0);
}

// In a fresh process, which reads its environment anew.
TEST(CrossCheckAtExit, TheSummaryNeedsNoStandardError) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto summarise = [](bool closed) {
    crossCheckOptions();
    if (closed) close(STDERR_FILENO);
    std::exit(0);
  };
  setenv("PADDLE_LIKE_CHECK_SUMMARY", "1", 1);
  EXPECT_EXIT(summarise(false), ::testing::ExitedWithCode(0), "0 calls checked");
  EXPECT_EXIT(summarise(true), ::testing::ExitedWithCode(0), "^$");
  unsetenv("PADDLE_LIKE_CHECK_SUMMARY");
}

TEST_F(CrossCheck, ALongReferenceIsTooLarge) {
  if (gpuCount() > 0) options_.maxBytes = 0;
  setCrossCheck(options_);
  const Array a = Random(1).array(VALUE_TYPE_FLOAT, {80, 80});
  makeFunction("Contract-CPU", FuncConfig().set("expr", "ab,bc,cd,de->ae"))
      ->calc(argsOf({a, a, a, a}), argsOf({a.to(Place::cpu())}));
  EXPECT_EQ(crossCheckSummary().tooLarge, 1);
}

// Judges a built-in's result against the reference, or the GPU's against the CPU.
class Judged : public BackendTest {
 protected:
  using Spoil = std::function<void(const BufferArgs& outputs)>;

  static std::string fault(const std::string& type, const FuncConfig& config,
                           const BufferArgs& inputs, const BufferArgs& outputs,
                           const Spoil& spoil = {}) {
    CallRecord call = recordCall(type + "-CPU", config, inputs, outputs);
    call.function = type + "-" + GetParam();
    const LiveCall live(call, place().type);
    makeFunction(call.function, config)->calc(live.inputs, live.outputs);
    if (spoil) spoil(live.outputs);
    return Judge(call, type + (GetParam() == "GPU" ? "-CPU" : "-REF")).faultIn(live.outputs);
  }

  static std::string fault(const std::string& type, const FuncConfig& config,
                           const std::vector<AnyArray>& inputs, const Spoil& spoil = {}) {
    BufferArgs outputs;
    for (const OutputSpec& spec :
         makeFunction(type + "-CPU", config)->schema()->outputSpecs(config, argsOf(inputs)))
      outputs.addArg(Random(1).array(spec.type, spec.shape));
    return fault(type, config, argsOf(inputs), outputs, spoil);
  }

  // Multiplies the last element of an output.
  static Spoil scaling(size_t output, double factor) {
    return [=](const BufferArgs& outputs) {
      const Array& array = outputs[output].array();
      const Array last = array.reshape({array.size()}).slice(0, array.size() - 1, array.size());
      const double value = last.convert(VALUE_TYPE_DOUBLE).toVector<double>()[0] * factor;
      last.copyFrom(Array::of<double>({1}, {value}).convert(array.valueType()));
    };
  }
};
INSTANTIATE_FOR(Judged, "CPU", "GPU");

TEST_P(Judged, CasesOfEveryFunctionPass) {
  for (const std::string& type : builtinTypes()) {
    const std::vector<Case> cases = casesOf(type);
    for (size_t i = 0; i < cases.size(); i += 1 + cases.size() / 40) {
      Random random(testSeed());
      BufferArgs inputs;
      BufferArgs outputs;
      for (const CaseArg& arg : cases[i].inputs) inputs.addArg(arg.generate(random));
      for (const CaseArg& arg : cases[i].outputs) outputs.addArg(arg.generate(random), arg.argType);
      EXPECT_EQ(fault(type, cases[i].config, inputs, outputs), "") << type << " " << cases[i].name;
    }
  }
}

TEST_P(Judged, CasesPassWithANanOrAnInfinityInThem) {
  for (const std::string& type : builtinTypes()) {
    const std::vector<Case> cases = casesOf(type);
    for (size_t i = testSeed() % 5; i < cases.size(); i += 1 + cases.size() / 24) {
      Random random(testSeed() + i);
      BufferArgs inputs;
      BufferArgs outputs;
      std::vector<Array> read;
      for (const CaseArg& arg : cases[i].inputs) {
        inputs.addArg(arg.generate(random));
        read.push_back(inputs[inputs.size() - 1].array());
      }
      for (const CaseArg& arg : cases[i].outputs) {
        outputs.addArg(arg.generate(random), arg.argType);
        if (arg.isRead) read.push_back(outputs[outputs.size() - 1].array());
      }
      if (read.empty()) continue;
      const Array& spoilt = read.at(random.below(read.size()));
      if (isIntegerType(spoilt.valueType()) || spoilt.size() == 0 || spoilt.data() == nullptr ||
          !spoilt.isContiguous() || bytesSpanned(inputs, outputs) > 1 << 20)
        continue;
      const size_t at = random.below(spoilt.size());
      const Array bad = Array::of<float>({1}, {random.below(2) == 0 ? NAN : INFINITY});
      spoilt.reshape({spoilt.size()})
          .slice(0, at, at + 1)
          .copyFrom(bad.convert(spoilt.valueType()));
      EXPECT_EQ(fault(type, cases[i].config, inputs, outputs), "") << type << " " << cases[i].name;
    }
  }
}

TEST_P(Judged, ANanInOneRowDoesNotExcuseAnother) {
  const Array a = Random(testSeed()).array(VALUE_TYPE_FLOAT, {3, 300});
  const Array b = Random(testSeed()).array(VALUE_TYPE_FLOAT, {300, 4});
  *a.data<float>() = NAN;
  EXPECT_EQ(fault("MulOp", {}, {a, b}), "");
  EXPECT_TRUE(mentions(fault("MulOp", {}, {a, b}, scaling(0, NAN)), {"1 of 12", "(2, 3)"}));
}

TEST_P(Judged, Bfloat16HasItsOwnPrecisionAndRange) {
  for (const size_t terms : {8, 300}) {
    for (const double size : {1e-12, 1e12}) {
      const Array a = Random(testSeed()).array(VALUE_TYPE_BFLOAT16, {3, terms}, size / 2, size);
      const Array b = Random(testSeed()).array(VALUE_TYPE_BFLOAT16, {terms, 4}, 0.5, 1);
      EXPECT_EQ(fault("MulOp", {}, {a, b}, scaling(0, 1.007)), "");
      EXPECT_TRUE(mentions(fault("MulOp", {}, {a, b}, scaling(0, 1.25)), {"1 of 12"}));
      EXPECT_TRUE(mentions(fault("MulOp", {}, {a, b}, scaling(0, INFINITY)), {"1 of 12"}));
    }
  }
}

TEST_P(Judged, WeightsMayCancel) {
  // Z0 and Z1 have one value in this state, whatever its two amplitudes are.
  const Array state = Array::of<complex128>({4}, {{0.3, 0.1}, 0, 0, {0.7, -0.2}});
  const FuncConfig config =
      FuncConfig().set("observables", "1e9 Z0 + X0 X1 - 1e9 Z1, 0.1 + 0.2 - 0.3, X0 X1");
  EXPECT_EQ(fault("Expectation", config, {state}), "");
  EXPECT_TRUE(mentions(fault("Expectation", config, {state}, scaling(0, 1 + 1e-9)), {"at (2)"}));
}

TEST_P(Judged, ATenthOfAPercentShowsInALongSum) {
  const Array a = Random(testSeed()).array(VALUE_TYPE_FLOAT, {1, 300'000}, 0.5, 1.5);
  const std::vector<AnyArray> operands = {a, a.transposed()};
  const FuncConfig cubes = FuncConfig().set("expr", "ij,ij,ij->i");
  EXPECT_EQ(fault("MulOp", {}, operands), "");
  EXPECT_NE(fault("MulOp", {}, operands, scaling(0, 0.999)), "");
  EXPECT_EQ(fault("Contract", cubes, {a, a, a}), "");
  EXPECT_NE(fault("Contract", cubes, {a, a, a}, scaling(0, 1.001)), "");
}

TEST_P(Judged, IllConditionedProductsPass) {
  for (const std::vector<float>& terms : hardSums()) {
    const Array row = Array::of({1, terms.size()}, terms);
    for (const size_t cols : {1, 5}) {
      const Array ones =
          Array::of({terms.size(), cols}, std::vector<float>(terms.size() * cols, 1.1F));
      EXPECT_EQ(fault("MulOp", {}, {row, ones}), "");
      EXPECT_EQ(fault("Contract", FuncConfig().set("expr", "ij,jk->k"), {row, ones}), "");
    }
  }
}

TEST_P(Judged, TermsMayCancelWhileTheirFactorsHaveAnySigns) {
  constexpr size_t kCount = 100'000;
  Random random(testSeed());
  for (const size_t period : {kCount, size_t{16384}, size_t{1024}, size_t{64}, size_t{4}}) {
    std::vector<float> row;
    std::vector<float> columns;
    for (size_t i = 0; i < kCount; ++i) {
      row.push_back(random.below(2) == 0 ? 1 : -1);
      columns.insert(columns.end(), 2, row[i] * (i % period < period / 4 ? 0.3F : -0.1F));
    }
    const Array a = Array::of({1, kCount}, row);
    const Array b = Array::of({kCount, 2}, columns);
    EXPECT_EQ(fault("MulOp", {}, {a, b}), "") << period;
    EXPECT_EQ(fault("MulOp", {}, {a, b.slice(1, 0, 1)}), "") << period;
    EXPECT_EQ(fault("Contract", FuncConfig().set("expr", "ij,jk->k"), {a, b}), "") << period;
  }
}

TEST_P(Judged, ASmallElementIsHeldToItsOwnSize) {
  Random random(testSeed());
  const Array a = random.array(VALUE_TYPE_FLOAT, {30, 200}, 0, 1);
  random.fill(a.slice(0, 29, 30), 0, 1e-12);
  const std::vector<AnyArray> inputs = {a, random.array(VALUE_TYPE_FLOAT, {200, 20}, 0, 1)};
  EXPECT_EQ(fault("MulOp", {}, inputs), "");
  EXPECT_TRUE(
      mentions(fault("MulOp", {}, inputs, scaling(0, 1.001)), {"1 of 600 elements", "(29, 19)"}));
  EXPECT_TRUE(mentions(fault("MulOp", {}, inputs, scaling(0, NAN)), {"nan"}));
}

TEST_P(Judged, LongSumsOfRandomTermsAreStillHeld) {
  Random random(testSeed());
  const Array a = random.array(VALUE_TYPE_FLOAT, {1, 200000});
  const Array b = random.array(VALUE_TYPE_FLOAT, {200000, 8});
  EXPECT_NE(fault("MulOp", {}, {a, b},
                  [](const BufferArgs& outputs) { Random(1).fill(outputs[0].array(), 0, 0); }),
            "");
  const Array c = random.array(VALUE_TYPE_FLOAT, {64, 64}, 0, 1);
  const std::vector<AnyArray> chain = {c.slice(0, 0, 2), c, c, c.slice(0, 0, 1).reshape({64})};
  EXPECT_NE(fault("Contract", FuncConfig().set("expr", "ab,bc,cd,d->a"), chain, scaling(0, 1.001)),
            "");
}

TEST_P(Judged, TheEndsOfTheRangePass) {
  Random random(testSeed());
  for (const auto& [size, scale] : {std::pair(1.5e19, 1.0), std::pair(1e-22, 1e20)}) {
    const Array a = random.array(VALUE_TYPE_FLOAT, {20, 20}, -size, size);
    EXPECT_EQ(fault("MulOp", FuncConfig().set("scaleAB", scale), {a, a}), "");
  }
  for (const double size : {1e-104, 1e103})
    EXPECT_EQ(
        fault("BatchMatrixInvDet", {}, {random.array(VALUE_TYPE_DOUBLE, {20, 3, 3}, -size, size)}),
        "");
  const Array packed = random.array(VALUE_TYPE_DOUBLE, {9, 4});
  const Array tau = Array::of<double>({4}, {0, 1, NAN, 0});
  EXPECT_EQ(fault("Ungqr", {}, {packed, tau}), "");
}

TEST_P(Judged, FactorsAreHeldToTheirResiduals) {
  for (const size_t rows : {12, 2100}) {
    const Array a = Random(testSeed()).array(VALUE_TYPE_DOUBLE, {2, rows, 6});
    a.slice(2, 3, 4).copyFrom(a.slice(2, 1, 2).to(Place::cpu()));
    Random(1).fill(a.slice(0, 0, 1).slice(2, 2, 3), 0, 0);
    for (const char* mode : {"qr", "q"})
      EXPECT_EQ(fault("QR", FuncConfig().set("mode", mode), {a}), "");
    EXPECT_EQ(fault("Geqrf", {}, {a}), "");
    EXPECT_TRUE(mentions(fault("QR", {}, {a}, scaling(0, 1.00001)), {"in matrix 1", "of Q"}));
    EXPECT_TRUE(mentions(fault("QR", {}, {a}, scaling(1, 1.00001)), {"R at (5, 5)"}));
    EXPECT_TRUE(mentions(fault("QR", {}, {a}, scaling(2, NAN)), {"logdet is"}));
    EXPECT_TRUE(mentions(fault("Geqrf", {}, {a}, scaling(1, 1.00001)), {"in matrix 1"}));
  }
}

TEST_P(Judged, InversesOfSingularMatricesPass) {
  const Array a = Random(testSeed()).array(VALUE_TYPE_FLOAT, {50, 3, 3});
  const Array most = a.slice(0, 0, 49);
  most.slice(1, 2, 3).copyFrom(most.slice(1, 0, 1).to(Place::cpu()));
  EXPECT_EQ(fault("BatchMatrixInvDet", {}, {a}), "");
  EXPECT_TRUE(
      mentions(fault("BatchMatrixInvDet", {}, {a}, scaling(0, 2)), {"inverse at (49, 2, 2)"}));
}

}  // namespace
}  // namespace paddle
