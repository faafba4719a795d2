// The kernel for a chain. A thread block takes a few items through every step, with the locals in
// shared memory. All extents are compiled in, except the batch's. Names in the source are our own:
// b is a slot, i an index, x an operand and s a sum.
#include <fmt/format.h>

#include "paddle/function/product/gpu/ChainLayout.h"
#include "paddle/math/base/Bits.h"

namespace paddle::contract {
namespace {

// Asks the second cache for a run of memory, so that the block's later loads wait less.
constexpr const char* kPrefetch = R"(
__device__ void prefetch(const T* first, long long count) {
#if __CUDA_ARCH__ >= 900
  const long long begin = (long long)first + 15 & ~15, end = (long long)(first + count) & ~15;
  if (begin < end) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" :: "l"(begin), "r"((int)(end - begin)));
#endif
}
)";

class ChainWriter {
 public:
  explicit ChainWriter(const ChainLayout& layout) : layout_(layout), chain_(layout.chain) {}

  GpuKernel write(const GpuTraits& traits) {
    // The whole kernel may unroll so much and still compile within a second or so.
    const size_t products = isComplexType(traits.type) ? 768 : 2048;
    const auto sums = std::count_if(chain_.steps.begin(), chain_.steps.end(),
                                    [](const Step& step) { return step.sumMask() != 0; });
    unrolled_ = std::min<size_t>(256, products / std::max<size_t>(sums, 1));
    kernel_.words = {static_cast<int64_t>(chain_.items)};
    line("extern __shared__ __align__(16) unsigned char memory[];");
    line("const long long first = blockIdx.x * {}LL;", layout_.items);
    line("const int items = min({}LL, args.words[0] - first);", layout_.items);
    for (size_t slot = 0; slot < chain_.slots.size(); ++slot) declare(slot);
    for (size_t i = 0; i < chain_.steps.size(); ++i) {
      if (i > 0 && (isBatched(i - 1) || isBatched(i))) line("__syncthreads();");
      writeStep(chain_.steps[i], layout_.mappings[i]);
    }
    // Enough blocks for about 768 threads, which leaves each 80 registers.
    const size_t resident = std::clamp<size_t>(traits.sharedBytes / (layout_.sharedBytes + 1024), 1,
                                               768 / layout_.threads);
    kernel_.source = fmt::format(
        "{}{}struct Args {{ T* data[{}]; long long words[{}]; }};\n"
        "extern \"C\" __global__ void __launch_bounds__({}, {}) contract(const __grid_constant__ "
        "Args args) {{\n{}}}\n",
        traits.prelude(), kPrefetch, std::max<size_t>(kernel_.buffers.size(), 1),
        kernel_.words.size(), layout_.threads, resident, body_);
    kernel_.blocks = partsOf(chain_.items, layout_.items);
    kernel_.threads = layout_.threads;
    kernel_.sharedBytes = layout_.sharedBytes;
    return std::move(kernel_);
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> pattern, Values&&... values) {
    body_ += "  " + fmt::format(pattern, std::forward<Values>(values)...) + "\n";
  }

  bool isBatched(size_t step) const {
    return chain_.slots[chain_.steps[step].output.buffer].batched;
  }

  // Small enough for an int even when multiplied by an index, or else a long long.
  static std::string literal(int64_t value) {
    return fmt::format("{}{}", value, std::abs(value) < 0x10000 ? "" : "LL");
  }

  void declare(size_t number) {
    const Slot& slot = chain_.slots[number];
    std::vector<std::string>& strides = strides_.emplace_back();
    if (layout_.blocks[number].first > layout_.blocks[number].last) return;
    int64_t span = 1;
    for (size_t dim = 0; dim < slot.dims.size(); ++dim) {
      const bool grows = growsWithBatch(slot, dim);
      strides.push_back(grows ? fmt::format("args.words[{}]", kernel_.words.size())
                              : literal(slot.strides[dim]));
      if (grows) kernel_.words.push_back(slot.strides[dim]);
      if (slot.dims[dim] > 1 && (grows || slot.strides[dim] < 0)) span = INT32_MAX;
      span +=
          slot.strides[dim] * static_cast<int64_t>(slot.dims[dim] - 1) * (span < INT32_MAX ? 1 : 0);
    }
    if (slot.isLocal())
      return line("T* const b{} = (T*)memory + {};", number, layout_.blocks[number].offset);
    line("{} b{} = args.data[{}] + first * {};",
         slot.changes ? "T* const" : "const T* __restrict__ const", number, kernel_.buffers.size(),
         slot.itemStride);
    kernel_.buffers.push_back(slot.buffer);
    // Much more would be evicted again before its step.
    constexpr size_t kMaxPrefetched = 2048;
    const bool dense = span == slot.itemStride && span == static_cast<int64_t>(slot.size());
    if (!slot.changes && dense && slot.size() * layout_.items <= kMaxPrefetched)
      line("if (threadIdx.x == 0) prefetch(b{}, items * {});", number, span);
  }

  // The sum of the operand's strides, each times what `value(index)` gives unless that is empty.
  template <class Value>
  std::string offsetOf(const Access& access, const Value& value) const {
    std::string text;
    for (size_t dim = 0; dim < access.indices.size(); ++dim) {
      const std::string factor = access.indices[dim] < 0 ? "" : value(access.indices[dim]);
      if (!factor.empty())
        text += fmt::format("{}{} * {}", text.empty() ? "" : " + ", factor,
                            strides_[access.buffer][dim]);
    }
    return text.empty() ? "0" : text;
  }

  // Opens the loop over a step's tasks, and points x0, x1 and x2 at the task's operands.
  void beginTask(const Step& step, const Mapping& mapping) {
    const size_t tasks = mapping.tasks(step, layout_.items);
    line("#pragma unroll 1");
    line("for (unsigned task = threadIdx.x; task < {}; task += {}) {{", tasks, layout_.threads);
    size_t below = 1;
    for (const int index : mapping.digits) {
      const size_t radix = mapping.radix(step, index, layout_.items);
      line("  const int {} = {};", index == kItemIndex ? "item" : fmt::format("i{}", index),
           radix == 1 ? "0"
                      : fmt::format(below * radix == tasks ? "task / {}" : "task / {} % {}", below,
                                    radix));
      below *= radix;
      if (index == kItemIndex) line("  if (item >= items) continue;");
    }
    size_t number = 0;
    for (const Access* access : operandsOf(step)) {
      const Slot& slot = chain_.slots[access->buffer];
      line("  auto* const x{} = b{} + ({}{});", number++, access->buffer,
           slot.batched ? "item * " + literal(slot.itemStride) + " + " : "",
           offsetOf(*access, [&](int index) {
             return hasBit(step.sumMask(), index) ? "" : fmt::format("i{}", index);
           }));
    }
  }

  // Operand `number` as output `output` of a task's tile sees it.
  std::string element(const Step& step, const Mapping& mapping, size_t number,
                      size_t output) const {
    return fmt::format("x{}[{}]", number, offsetOf(*operandsOf(step)[number], [&](int index) {
                         if (hasBit(step.sumMask(), index)) return fmt::format("i{}", index);
                         size_t rest = output;
                         for (int lower = 0; lower < index; ++lower) rest /= mapping.tile[lower];
                         const size_t shift =
                             rest % mapping.tile[index] * mapping.radix(step, index, 1);
                         return shift == 0 ? std::string() : std::to_string(shift);
                       }));
  }

  void writeStep(const Step& step, const Mapping& mapping) {
    beginTask(step, mapping);
    const auto outputs = static_cast<size_t>(mapping.touched(step, step.output));
    for (size_t s = 0; s < outputs; ++s) line("  T s{} = {{{}}};", s, step.inputs.empty() ? 1 : 0);
    const bool whole = static_cast<double>(outputs) * step.volume(step.sumMask()) <=
                       static_cast<double>(unrolled_);
    for (const int index : BitsOf(step.sumMask())) {
      const bool innermost = step.sumMask() >> index == 1;
      line("  #pragma unroll {}", whole       ? step.extents[index]
                                  : innermost ? std::max<size_t>(unrolled_ / 4 / outputs, 1)
                                              : 1);
      line("  for (int i{0} = 0; i{0} < {1}; ++i{0})", index, step.extents[index]);
    }
    line("  {{");
    for (size_t s = 0; s < outputs && !step.inputs.empty(); ++s) {
      const auto input = [&](size_t i) {
        return fmt::format(step.inputs[i].conj ? "conjIf<true>({})" : "{}",
                           element(step, mapping, i + 1, s));
      };
      const std::string left = input(0);
      if (step.inputs.size() == 2) {
        line("    s{0} = mad({1}, {2}, s{0});", s, left, input(1));
      } else {
        line("    s{} = {}{};", s, step.sumMask() != 0 ? fmt::format("s{} + ", s) : "", left);
      }
    }
    line("  }}");
    for (size_t s = 0; s < outputs && (step.scale != 1 || step.accumulate); ++s)
      line("  s{0} = (R){1} * s{0}{2};", s, step.scale,
           step.accumulate ? " + " + element(step, mapping, 0, s) : "");
    for (size_t s = 0; s < outputs; ++s) line("  {} = s{};", element(step, mapping, 0, s), s);
    line("}}");
  }

  const ChainLayout& layout_;
  const Chain& chain_;
  /// The text of each slot's strides.
  std::vector<std::vector<std::string>> strides_;
  /// The most products of one step that are written out.
  size_t unrolled_ = 0;
  std::string body_;
  GpuKernel kernel_;
};

}  // namespace

GpuKernel chainKernel(const Chain& chain, const GpuTraits& traits) {
  ChainLayout layout(chain, traits, true);
  if (layout.sharedBytes > traits.sharedBytes) layout = ChainLayout(chain, traits, false);
  return ChainWriter(layout).write(traits);
}

}  // namespace paddle::contract
