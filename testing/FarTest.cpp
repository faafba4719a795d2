// The sweep's cases again, with one argument's rows so far apart that a 32-bit index would wrap.
#include <sys/mman.h>

#include "paddle/testing/Support.h"
#include "paddle/testing/Sweep.h"

namespace paddle {
namespace {

constexpr size_t kFar = (size_t{1} << 31) + 4096;
constexpr size_t kMaxElements = size_t{1} << 18;
constexpr size_t kBytes = (kFar + 2 * kMaxElements) * sizeof(complex128);

class Far : public BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    if (place().isGpu()) {
      PADDLE_NEEDS_GPU_GIB(33);
      memory_ = GpuMemoryHandle(kBytes).owner();
      return;
    }
    void* pages = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) GTEST_SKIP() << "far rows need 33 GiB of addresses";
    memory_.reset(pages, [](void* own) { munmap(own, kBytes); });
  }

  // Returns false if the argument `far` has no rows to spread.
  bool expectSame(const std::string& type, const Case& item, size_t far) const {
    SCOPED_TRACE(type + " " + item.name + ", argument " + std::to_string(far));
    Random random(testSeed());
    std::array<BufferArgs, 2> near;
    std::array<BufferArgs, 2> spread;
    for (size_t i = 0; i < item.inputs.size() + item.outputs.size(); ++i) {
      const size_t side = i < item.inputs.size() ? 0 : 1;
      const CaseArg& arg = side == 0 ? item.inputs[i] : item.outputs[i - item.inputs.size()];
      const AnyArray contents = arg.generate(random);
      AnyArray placed = copyTo(contents, place());
      if (i == far) {
        const auto* dense = std::get_if<Array>(&contents);
        if (dense == nullptr || dense->ndims() == 0 || dense->shape()[0] < 2 ||
            dense->shape()[0] > 2100 || dense->size() > kMaxElements)
          return false;
        Strides strides = rowMajorStrides(dense->shape());
        strides[0] = static_cast<int64_t>((kFar / (dense->shape()[0] - 1) + 3) / 4 * 4);
        placed = Array::view(memory_.get(), dense->valueType(), dense->shape(), strides);
        valuesOf(placed).copyFrom(dense->to(place()));
      }
      near.at(side).addArg(copyTo(contents, place()), arg.argType);
      spread.at(side).addArg(placed, arg.argType);
    }
    const auto function = makeFunction(type + "-" + GetParam(), item.config);
    function->calc(near[0], near[1]);
    function->calc(spread[0], spread[1]);
    for (size_t i = 0; i < item.outputs.size(); ++i) {
      TensorCheckErr(near[1][i].array(), spread[1][i].array().to(place()),
                     item.tolerance.value_or(Tolerance::of(near[1][i].valueType())));
    }
    return true;
  }

 private:
  std::shared_ptr<void> memory_;
};
INSTANTIATE_FOR(Far, "CPU", "GPU");

TEST_P(Far, RowsGiveTheSameResults) {
  for (const std::string& type : builtinTypes()) {
    const std::vector<Case> cases = casesOf(type);
    size_t tried = 0;
    for (size_t i = 0; i < cases.size(); i += 1 + cases.size() / (type == "MulOp" ? 400 : 60)) {
      const size_t count = cases[i].inputs.size() + cases[i].outputs.size();
      tried += expectSame(type, cases[i], tried % count) || expectSame(type, cases[i], count - 1)
                   ? 1
                   : 0;
    }
    EXPECT_GT(tried, 0) << type;
  }
}

}  // namespace
}  // namespace paddle
