#include "paddle/function/Call.h"

#include <thread>
#include <utility>

#include "paddle/function/CallLabel.h"
#include "paddle/function/Register.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class OneLineCall : public BackendTest {};
INSTANTIATE_FOR(OneLineCall, "CPU", "GPU");

TEST_P(OneLineCall, TakesTheTwinFromTheArrays) {
  const Array a = placed<float>({2, 2}, {1, 2, 3, 4});
  const Array c = a.to(place());
  const std::string log = logged(1, [&] { paddle::call("MulOp", {a, a}, {c}); });
  EXPECT_TRUE(mentions(log, {"MulOp-" + GetParam()}));
  EXPECT_EQ(c.toVector<float>(), std::vector<float>({7, 10, 15, 22}));
  paddle::call("MulOp", {a, a}, {BufferArg(c, ADD_TO)}, FuncConfig().set("aTrans", true));
  EXPECT_EQ(c.toVector<float>(), std::vector<float>({17, 24, 29, 42}));
  paddle::call("MulOp", {a, a}, {c});
  EXPECT_EQ(c.toVector<float>(), std::vector<float>({7, 10, 15, 22}));
}

TEST_P(OneLineCall, AGateMayStayOnTheHost) {
  const Array state = placed<complex64>({2}, {1, 0});
  paddle::call("ApplyGate", {Array::of<complex64>({2, 2}, {0, 1, 1, 0})}, {state},
               FuncConfig().set("targets", {0}));
  paddle::call("ApplyZ", {}, {state}, FuncConfig().set("targets", {0}));
  EXPECT_EQ(state.toVector<complex64>(), std::vector<complex64>({0, -1}));
}

TEST(Call, TakesPaddlesMatrices) {
  CpuMatrix a(2, 2);
  CpuMatrix c(2, 2);
  a.array().copyFrom(Array::of<real>({2, 2}, {1, 2, 3, 4}));
  call("MulOp", {a, a}, {c});
  EXPECT_EQ(c.array().toVector<real>(), std::vector<real>({7, 10, 15, 22}));
  EXPECT_REFUSED(call("Mulop", {a, a}, {c}), "unknown function", "MulOp-CPU");
}

struct Counted : FunctionBase {
  static inline int made = 0;
  static inline int configured = 0;

  Counted() { ++made; }
  void init(const FuncConfig& config) override {
    ++configured;
    if (config.has("bad")) throw Exception("a bad key");
  }
};
REGISTER_FUNC("TestCounted-CPU", Counted);

TEST(Call, KeepsItsFunctionWarm) {
  releaseCallMemory();
  Counted::made = Counted::configured = 0;
  const auto counts = [](const FuncConfig& config) {
    call("TestCounted", {}, {}, config);
    return std::pair(Counted::made, Counted::configured);
  };
  EXPECT_EQ(counts(FuncConfig().set("x", 0.0)), std::pair(1, 1));
  EXPECT_EQ(counts(FuncConfig().set("x", 0.0)), std::pair(1, 1));
  EXPECT_EQ(counts(FuncConfig().set("x", -0.0)), std::pair(1, 2));
  EXPECT_REFUSED(counts(FuncConfig().set("bad", 1)), "a bad key");
  EXPECT_EQ(counts(FuncConfig().set("x", -0.0)), std::pair(1, 4));
  // What a pointer leads to may have changed.
  const FuncConfig object = FuncConfig().set("x", &Counted::made);
  counts(object);
  EXPECT_EQ(counts(object), std::pair(1, 6));
  std::thread([&] { EXPECT_EQ(counts({}).first, 2); }).join();
  releaseCallMemory();
  EXPECT_EQ(counts({}).first, 3);
}

TEST(CallLabel, NestsAndAppearsInTheLog) {
  const Array a = Array::of<float>({1, 1}, {2});
  const CallLabel outer("step");
  {
    const CallLabel inner("propagate");
    const std::string log = logged(1, [&] { call("MulOp", {a, a}, {a.to(Place::cpu())}); });
    EXPECT_TRUE(mentions(log, {"step/propagate: MulOp-CPU"}));
    const CallLabel endless(std::string(5000, 'x'));
    EXPECT_EQ(CallLabel::current().size(), 1000);
  }
  EXPECT_EQ(CallLabel::current(), "step");
}

TEST(Logging, VmoduleChoosesAFunctionOrAFamily) {
  const Array a = Array::of<float>({1, 1}, {2});
  const auto logOf = [&](const std::string& modules, int level) {
    const std::string before = std::exchange(FLAGS_vmodule, modules);
    std::string log = logged(level, [&] {
      makeFunction("MulOp-CPU")->calc(argsOf({a, a}), argsOf({a.to(Place::cpu())}));
      makeFunction("Geqrf-CPU")
          ->calc(argsOf({a}), argsOf({a.to(Place::cpu()), Array(VALUE_TYPE_FLOAT, {1})}));
    });
    FLAGS_vmodule = before;
    return log;
  };
  for (const char* modules : {"MulOp=1", "other=3,Mul*=1", "MulOp-CPU=1", "mul=1"}) {
    EXPECT_TRUE(mentions(logOf(modules, 0), {"MulOp-CPU [", "OpenBLAS"})) << modules;
    EXPECT_FALSE(mentions(logOf(modules, 0), {"Geqrf"})) << modules;
  }
  EXPECT_TRUE(mentions(logOf("qr=2", 0), {"Geqrf-CPU took"}));
  EXPECT_FALSE(mentions(logOf("MulOp=0", 1), {"MulOp"}));
  EXPECT_TRUE(mentions(logOf("MulOp=0", 1), {"Geqrf"}));
}

}  // namespace
}  // namespace paddle
