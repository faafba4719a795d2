// A host's own functions, right and wrong, under the cross-check with its default limits.
#include <cmath>
#include <utility>

#include "paddle/function/Register.h"
#include "paddle/function/check/CrossCheck.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

// The dot products of pairs of rows, summed in blocks as a tuned kernel would. Unless it is the
// reference, the key `fault` names what it does wrong.
template <bool kReference>
class Dot : public FunctionBase {
 protected:
  void init(const FuncConfig& config) override {
    fault_ = kReference ? "" : config.find<std::string>("fault").value_or("");
  }

  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    visitTypeAmong<float, double>(outputs[0].valueType(), [&](auto zero) {
      using T = decltype(zero);
      const size_t n = inputs[0].shape().dims().back();
      for (size_t row = 0; row < outputs[0].numElements(); ++row) {
        outputs[0].data<T>()[row] = dot<std::conditional_t<kReference, double, T>>(
            inputs[0].data<T>() + row * n, inputs[1].data<T>() + row * n, n);
        if (fault_ == "lastRow" && row + 1 == outputs[0].numElements())
          outputs[0].data<T>()[row] *= 1.001;
      }
    });
  }

 private:
  template <class Sum, class T>
  Sum dot(const T* a, const T* b, size_t n) const {
    if (fault_ == "dropped") n -= n / 100;
    const size_t block = fault_ == "serial" ? n : 1024;
    Sum total = 0;
    for (size_t first = 0; first < n; first += block) {
      Sum sum = 0;
      for (size_t i = first, end = std::min(n, first + block); i < end; ++i)
        sum += Sum(a[i]) * b[i];
      total += sum;
    }
    return fault_ == "nan" ? NAN : fault_ == "percent" ? total * 1.01 : total;
  }

  std::string fault_;
};
REGISTER_FUNC("TestDot-CPU", Dot<false>);
REGISTER_FUNC("TestDot-REF", Dot<true>);

class DotInBothPrecisions : public Dot<false> {
  const FunctionSchema* schema() const override {
    const std::vector<ValueType> types = {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE};
    static const FunctionSchema instance{"",
                                         {{"fault", KeyType::kText, "none", ""}},
                                         {{"a", types, ""}, {"b", types, ""}},
                                         {{"out", types, ""}}};
    return &instance;
  }
};
REGISTER_FUNC("TestLoneDot-CPU", DotInBothPrecisions);
// Its reference has the same faults, so that only a higher precision can show one.
REGISTER_FUNC("TestAlikeDot-CPU", DotInBothPrecisions);
REGISTER_FUNC("TestAlikeDot-REF", DotInBothPrecisions);

// Elementwise products. The reference skips a zero, and the CPU does not.
template <bool kReference>
class Times : public FunctionBase {
  void init(const FuncConfig& config) override {
    nanAt_ = kReference ? std::nullopt : config.find<std::vector<size_t>>("nanAt");
  }
  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    const float* a = inputs[0].data<float>();
    const float* b = inputs[1].data<float>();
    for (size_t i = 0; i < outputs[0].numElements(); ++i)
      outputs[0].data<float>()[i] = kReference && b[i] == 0 ? 0 : a[i] * b[i];
    for (const size_t at : nanAt_.value_or(std::vector<size_t>()))
      outputs[0].data<float>()[at] = NAN;
  }

  std::optional<std::vector<size_t>> nanAt_;
};
REGISTER_FUNC("TestTimes-CPU", Times<false>);
REGISTER_FUNC("TestTimes-REF", Times<true>);

// A sum of the terms that the key `term` names, which the CPU multiplies by the key `factor`.
template <class Sum>
class SumOfTerms : public FunctionBase {
  void init(const FuncConfig& config) override {
    term_ = config.get<std::string>("term").at(0);
    factor_ = std::is_same_v<Sum, float> ? config.get<double>("factor") : 1;
  }
  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    Sum total = 0;
    Sum sum = 0;
    for (size_t i = 0; i < inputs[0].numElements(); ++i) {
      const Sum a = inputs[0].data<float>()[i];
      const Sum apart = a - inputs[1].data<float>()[i];
      sum += term_ == 's' ? apart * apart : term_ == 'l' ? std::log(a) : apart;
      if (i % 1024 == 1023) total += std::exchange(sum, 0);
    }
    outputs[0].data<float>()[0] = (total + sum) * factor_;
  }

  char term_ = 0;
  double factor_ = 1;
};
REGISTER_FUNC("TestTerms-CPU", SumOfTerms<float>);
REGISTER_FUNC("TestTerms-REF", SumOfTerms<double>);

class HostFunctions : public ::testing::Test {
 protected:
  ~HostFunctions() override { setCrossCheck(outer_); }

  static std::string verdict(const std::string& type, const FuncConfig& config, const Array& a,
                             const Array& b, size_t results = 1) {
    CrossCheckOptions options;
    options.folder = "";
    setCrossCheck(options);
    const Array out = Random(1).array(a.valueType(), {results});
    makeFunction(type + "-CPU", config)->calc(argsOf({a, b}), argsOf({out}));
    const CrossCheckSummary summary = crossCheckSummary();
    return summary.checked == 0 ? "unchecked" : summary.mismatches > 0 ? "alarm" : "passed";
  }

  static FuncConfig with(const std::string& fault) { return FuncConfig().set("fault", fault); }

  Array positive(const TensorShape& shape, ValueType type = VALUE_TYPE_FLOAT) {
    return random_.array(type, shape, 0.5, 1.5);
  }

  // Makes each product with `a` equal to `term(i)`, up to rounding.
  template <class Term>
  static Array weightsFor(const Array& a, const Term& term) {
    std::vector<float> weights = a.toVector<float>();
    for (size_t i = 0; i < weights.size(); ++i) weights[i] = term(i) / weights[i];
    return Array::of(a.shape(), weights);
  }

  Random random_{testSeed()};

 private:
  CrossCheckOptions outer_ = crossCheckOptions();
};

TEST_F(HostFunctions, LongSumsAreHeldToATenthOfAPercent) {
  for (const size_t n : {1000, 100'000, 10'000'000}) {
    SCOPED_TRACE(n);
    const Array a = positive({n});
    const Array b = positive({n});
    EXPECT_EQ(verdict("TestDot", {}, a, b), "passed");
    const Array cancelling = weightsFor(a, [&](size_t i) { return i < n / 2 ? 1.0F : -1.0F; });
    EXPECT_EQ(verdict("TestDot", {}, a, cancelling), "passed");
    EXPECT_EQ(verdict("TestDot", with("lastRow"), a, b), "alarm");
    if (n > 100'000) continue;
    for (const char* fault : {"percent", "dropped", "nan"})
      EXPECT_EQ(verdict("TestDot", with(fault), a, b), "alarm") << fault;
    EXPECT_EQ(verdict("TestDot", with("dropped"), a, cancelling), "alarm");
  }
}

TEST_F(HostFunctions, SensitiveTermsOfOneSignExcuseNothing) {
  constexpr size_t kCount = 100'000;
  const auto between = [&](double low, double high) {
    return random_.array(VALUE_TYPE_FLOAT, {kCount}, low, high);
  };
  const auto expectSharp = [&](const char* term, const Array& a, const Array& b) {
    for (const double factor : {1.0, 1.001}) {
      EXPECT_EQ(verdict("TestTerms", FuncConfig().set("term", term).set("factor", factor), a, b),
                factor == 1 ? "passed" : "alarm")
          << term;
    }
  };
  expectSharp("square", between(101, 101.02), between(101, 101.02));
  expectSharp("square", between(1.1, 1.11), between(1, 1.01));
  expectSharp("log", between(0.9, 1), between(0, 1));
  expectSharp("difference", between(1.1, 1.11), between(1, 1.01));

  const Array rising = Array::of({kCount}, std::vector<float>(kCount, 0.1F));
  random_.fill(rising.slice(0, kCount / 2, kCount), 0.4999, 0.5001);
  const Array level = Array::of({kCount}, std::vector<float>(kCount, 0.3F));
  EXPECT_EQ(
      verdict("TestTerms", FuncConfig().set("term", "difference").set("factor", 1), rising, level),
      "passed");
}

TEST_F(HostFunctions, ALargeSumDoesNotHideASmallOne) {
  const Array a = positive({2, 100'000});
  random_.fill(a.slice(0, 0, 1), 30, 60);
  const Array b = positive({2, 100'000});
  EXPECT_EQ(verdict("TestDot", {}, a, b, 2), "passed");
  EXPECT_EQ(verdict("TestDot", with("lastRow"), a, b, 2), "alarm");
}

TEST_F(HostFunctions, TermsMayCancelWhileTheirFactorsHaveAnySigns) {
  constexpr size_t kCount = 300'000;
  std::vector<float> signs(kCount);
  for (float& sign : signs) sign = random_.below(2) == 0 ? 1 : -1;
  const Array a = Array::of({kCount}, signs);
  for (const size_t period : {kCount, kCount / 2, kCount / 5, size_t{4096}, size_t{4}}) {
    const Array b = weightsFor(a, [&](size_t i) { return i % period < period / 4 ? 0.3F : -0.1F; });
    EXPECT_EQ(verdict("TestDot", {}, a, b), "passed") << period;
  }
}

TEST_F(HostFunctions, DoublePrecisionShowsWhatTwinsGetWrongAlike) {
  constexpr size_t kCount = 400'000;
  const Array tenths = Array::of({kCount}, std::vector<float>(kCount, 0.1F));
  const Array ones = Array::of({kCount}, std::vector<float>(kCount, 1));
  for (const char* type : {"TestAlikeDot", "TestLoneDot"}) {
    EXPECT_EQ(verdict(type, {}, tenths, ones), "passed") << type;
    EXPECT_EQ(verdict(type, with("serial"), tenths, ones), "alarm") << type;
  }
}

TEST_F(HostFunctions, DoublesAreJudgedByTheTwinAlone) {
  const Array a = positive({100'000}, VALUE_TYPE_DOUBLE);
  EXPECT_EQ(verdict("TestDot", with("serial"), a, a), "passed");
  EXPECT_EQ(verdict("TestDot", with("lastRow"), a, a), "alarm");
  EXPECT_EQ(verdict("TestLoneDot", {}, a, a), "unchecked");
}

TEST_F(HostFunctions, ANanExcusesOnlyWhatItReaches) {
  for (const float bad : {NAN, INFINITY}) {
    const auto with = [&](const std::vector<int64_t>& nanAt) {
      return verdict("TestTimes", FuncConfig().set("nanAt", nanAt),
                     Array::of<float>({4}, {1, 2, bad, bad}), Array::of<float>({4}, {1, 0, 3, 0}),
                     4);
    };
    EXPECT_EQ(with({}), "passed");
    EXPECT_EQ(with({0}), "alarm");
    EXPECT_EQ(with({1}), "alarm");
    EXPECT_EQ(with({0, 1, 2, 3}), "alarm");
  }
}

}  // namespace
}  // namespace paddle
