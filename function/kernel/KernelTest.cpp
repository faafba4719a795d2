#include "paddle/function/kernel/Kernel.h"

#include "paddle/testing/Support.h"
#include "paddle/testing/Sweep.h"

namespace paddle {
namespace {

// It copies with the library, so that one kernel serves both devices.
template <class T>
void copyAll(const KernelCall& call, const T* x, T* y) {
  const size_t count = call.batch() * call.size("n");
  Array::view(y, {count}).copyFrom(Array::view(x, {count}), Stream());
}

template <class T>
void copyByViews(const KernelCall& call, InputView<T, 2> x, AddingView<T, 2> y) {
  for (size_t item = 0; item < call.batch(); ++item) {
    for (size_t i = 0; i < call.size("n"); ++i) y.store(x(item, i), item, i);
  }
}

FunctionSchema copySchema() {
  return schemaOf<float16, float, complex128, int32_t, uint8_t>("", "x: (..., n) -> y: (..., n)");
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_COPY_TYPES(kernel) \
  kernel<float16>, kernel<float>, kernel<complex128>, kernel<int32_t>, kernel<uint8_t>
// NOLINTEND(bugprone-macro-parentheses)
// The sweep holds the scratch copies against a kernel that needs none.
REGISTER_KERNELS("TestCopy-REF", copySchema, FOR_COPY_TYPES(copyByViews));
REGISTER_KERNELS("TestCopy-CPU", copySchema, FOR_COPY_TYPES(copyAll));
REGISTER_KERNELS("TestCopy-GPU", copySchema, FOR_COPY_TYPES(copyAll));

class Kernels : public BackendTest {};
INSTANTIATE_FOR(Kernels, "REF", "CPU", "GPU");

TEST_P(Kernels, ServeAnyStridesAndAdd) {
  const Array x = placed<float>({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}).permute({1, 0, 2});
  const Array all = placed<float>({2, 2, 4}, std::vector<float>(16, 10));
  call("TestCopy", {}, {x}, all.slice(2, 0, 4, 2), ADD_TO);
  EXPECT_EQ(all.toVector<float>(),
            std::vector<float>({11, 10, 12, 10, 15, 10, 16, 10, 13, 10, 14, 10, 17, 10, 18, 10}));
  call("TestCopy", {}, {x}, all.slice(2, 0, 2, -1));
  EXPECT_EQ(all.slice(2, 0, 2).toVector<float>(), std::vector<float>({2, 1, 6, 5, 4, 3, 8, 7}));
}

TEST_P(Kernels, RefuseATransposedFlag) {
  const Array x = placed<float>({2, 2}, {1, 2, 3, 4});
  BufferArgs inputs;
  inputs.addArg(BufferArg(x, UNSPECIFIED, true));
  EXPECT_REFUSED(makeFunction("TestCopy-" + GetParam())->calc(inputs, argsOf({x.to(place())})),
                 "x has the transposed flag");
}

TEST(Kernel, ScratchCopiesAreLogged) {
  const Array x = Array::of<float>({2, 2}, {1, 2, 3, 4});
  const auto logOf = [&](const char* name) {
    return logged(1, [&] {
      makeFunction(name)->calc(argsOf({x.transposed()}), argsOf({x.to(Place::cpu())}, ADD_TO));
    });
  };
  EXPECT_TRUE(mentions(logOf("TestCopy-CPU"), {"copy of x: the kernel needs contiguous data",
                                               "copy of y: the kernel cannot add"}));
  EXPECT_FALSE(mentions(logOf("TestCopy-REF"), {"scratch"}));
}

void doubleInPlace(const KernelCall& call, float* x) {
  for (size_t i = 0; i < call.size("n"); ++i) x[i] *= 2;
}

FunctionSchema inPlaceSchema() {
  FunctionSchema schema = schemaOf<float>("", "-> x: (n)");
  schema.outputs[0].traits = ArgSchema::kInPlace;
  return schema;
}
REGISTER_KERNELS("TestDouble-CPU", inPlaceSchema, doubleInPlace);

TEST(Kernel, AnOutputInPlaceIsCopiedBothWays) {
  const Array x = Array::of<float>({3}, {1, 2, 3});
  const auto function = makeFunction("TestDouble-CPU");
  function->calc({}, argsOf({x.slice(0, 0, 3, 2)}));
  EXPECT_EQ(x.toVector<float>(), std::vector<float>({2, 2, 6}));
  EXPECT_FALSE(function->schema()->makesOutputs());
}

TEST(Kernel, OneThatDoesNotFitItsSchemaIsRefusedWhenItIsCreated) {
  const auto create = [](const std::string& statement, const TypedKernel& kernel) {
    delete kernelCreator(DEVICE_TYPE_CPU, [=] { return schemaOf<float>("", statement); },
                         {kernel})();
  };
  EXPECT_REFUSED(create("x: (n), z: (n) -> y: (n)", copyAll<float>), "takes 2 arrays", "2 inputs");
  EXPECT_REFUSED(create("-> x: (n), y: (n)", copyAll<float>), "must take x as T*");
  EXPECT_REFUSED(create("x: (..., m, n) -> y: (..., n)", copyByViews<float>), "view of x has 2",
                 "needs 3, with one for the dots");
  EXPECT_REFUSED(create("x: (n) -> y: (n)", copyAll<double>), "lists float32");
}

TEST(Kernel, TheSweepGetsEachKindOfCase) {
  std::string names;
  for (const Case& item : casesOf("TestCopy")) names += item.name + " ";
  EXPECT_TRUE(mentions(
      names, {"float32_n1 ", "float32_batch0_n3 ", "float32_batch2_n0 ", "float32_n33 ",
              "float32_batch2_n4099 ", "float32_batch66001_n3 ", "uint8_batch2x3_n33_reversed ",
              "float16_batch6_n33_broadcast_x ", "complex128_batch6_n33_strided_addTo "}));
}

}  // namespace
}  // namespace paddle
