#include "paddle/function/indexed/IndexedOp.h"

#include "paddle/function/Builtins.h"
#include "paddle/math/base/Machine.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

double longestSum(const FuncConfig& /*config*/, const BufferArgs& inputs,
                  const BufferArgs& /*outputs*/) {
  const std::vector<int> offsets = inputs[2].array().toVector<int>();
  double longest = 0;
  for (size_t i = 1; i < offsets.size(); ++i)
    longest = std::max(longest, 1.0 * offsets[i] - offsets[i - 1]);
  return std::min(longest, static_cast<double>(inputs[1].numElements()));
}

template <bool kSums>
FunctionSchema makeSchema() {
  FunctionSchema schema =
      kSums ? schemaOf<float, double>(
                  "out[i] is the sum of in[positions[j]], for j from offsets[i] up to "
                  "offsets[i + 1].",
                  "in: (n), positions: int32 (k), offsets: int32 (p) -> out: (m); p >= 1",
                  [](const FuncConfig&, NamedSizes& sizes) { sizes.set("m", sizes["p"] - 1); })
            : schemaOf<float, double>("out[i] is in[positions[i]].",
                                      "in: (n), positions: int32 (k) -> out: (k)");
  schema.outputs[0].help += kSums ? ", with m = p - 1" : "";
  schema.outputs[0].help += "; NaN wherever an index is out of range";
  schema.operations = [](const NamedSizes& sizes) { return sizes["k"]; };
  schema.sweepConfigs = {};
  schema.cases = [] { return indexedCases(kSums); };
  schema.crossCheck.sumsOfProducts = true;
  if (kSums) schema.crossCheck.longestSum = longestSum;
  return schema;
}

template <class T>
void onCpu(const IndexedProblem<T>& problem) {
  parallelRanges(problem.out.extent(0), problem.positions.extent(0), [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) problem.compute(static_cast<int64_t>(i));
  });
}

template <class T>
void onGpu(const IndexedProblem<T>& problem) {
  if constexpr (PADDLE_LIKE_HAS_CUDA) {
    indexedOnGpu(problem);
  } else {
    requireGpu();
  }
}

template <class T, void (*kBackEnd)(const IndexedProblem<T>&)>
void scatter(const KernelCall& /*call*/, InputView<T, 1> in, InputView<int32_t, 1> positions,
             OutputView<T, 1> out) {
  kBackEnd({in, positions, {}, out});
}

template <class T, void (*kBackEnd)(const IndexedProblem<T>&)>
void gather(const KernelCall& /*call*/, InputView<T, 1> in, InputView<int32_t, 1> positions,
            InputView<int32_t, 1> offsets, OutputView<T, 1> out) {
  kBackEnd({in, positions, offsets, out});
}

template <void (*kFloat)(const IndexedProblem<float>&),
          void (*kDouble)(const IndexedProblem<double>&)>
void addBackEnd(FunctionTable& table, const std::string& suffix, DeviceType device) {
  table["FlatIndexedScatter" + suffix] =
      kernelCreator(device, makeSchema<false>, {scatter<float, kFloat>, scatter<double, kDouble>});
  table["FlatIndexedSumGather" + suffix] =
      kernelCreator(device, makeSchema<true>, {gather<float, kFloat>, gather<double, kDouble>});
}

}  // namespace

void addIndexedOps(FunctionTable& table) {
  addBackEnd<indexedReference, indexedReference>(table, "-REF", DEVICE_TYPE_CPU);
  addBackEnd<onCpu, onCpu>(table, "-CPU", DEVICE_TYPE_CPU);
  addBackEnd<onGpu, onGpu>(table, "-GPU", DEVICE_TYPE_GPU);
}

}  // namespace paddle
