#include "paddle/function/map/gpu/Kernel.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "paddle/math/base/Fail.h"

namespace paddle::map {
namespace {

// The type of a value in memory, or of each part of one.
const char* typeText(ValueType type) {
  constexpr std::array<const char*, kValueTypes.size()> kTexts = {
      "Half",          "Brain",          "float",    "double",    "float",
      "double",        "signed char",    "short",    "int",       "long long",
      "unsigned char", "unsigned short", "unsigned", "long long", "Truth"};
  return kTexts.at(std::find(kValueTypes.begin(), kValueTypes.end(), type) - kValueTypes.begin());
}

std::string fromBits(ValueType type, const std::string& bits) {
  if (isIntegerType(type)) return fmt::format("({}){}", typeText(type), bits);
  return (type == VALUE_TYPE_FLOAT ? "__int_as_float((int)" : "__longlong_as_double(") + bits + ")";
}

// In these {0} to {2} are the operands, {3} their type, and {4} the suffix f of float's functions.
std::string patternOf(const Instruction& instruction, ValueType from) {
  const bool isWhole = isIntegerType(from);
  // clang-format off
  switch (instruction.op) {
    case Op::kCast: return isIntegerType(instruction.type) && !isWhole ? "whole({0})" : "{0}";
    case Op::kNarrow: return fmt::format("narrow<{}>({{0}})", typeText(instruction.narrow));
    case Op::kAdd: return isWhole ? "(unsigned {3}){0} + {1}" : "{0} + {1}";
    case Op::kSubtract: return isWhole ? "(unsigned {3}){0} - {1}" : "{0} - {1}";
    case Op::kMultiply: return isWhole ? "(unsigned {3}){0} * {1}" : "times({0}, {1})";
    case Op::kNegative: return isWhole ? "-(unsigned {3}){0}" : "-{0}";
    case Op::kAbs: return isWhole ? "{0} < 0 ? -(unsigned {3}){0} : {0}" : "fabs{4}({0})";
    case Op::kDivide: return isWhole ? "{1} == 0 ? 0 : {1} == -1 ? -(unsigned {3}){0} : {0} / {1}" : "{0} / {1}";
    case Op::kFmod: return isWhole ? "{1} == 0 || {1} == -1 ? 0 : {0} % {1}" : "fmod{4}({0}, {1})";
    case Op::kPower: return isWhole ? "wholePower({0}, {1})" : "pow{4}({0}, {1})";
    case Op::kShiftLeft: return "(unsigned {3}){0} << ({1} & (8 * sizeof({3}) - 1))";
    case Op::kShiftRight: return "{0} >> ({1} & (8 * sizeof({3}) - 1))";
    case Op::kMinimum: return "smaller({0}, {1})";
    case Op::kMaximum: return "larger({0}, {1})";
    case Op::kSqrt: return "sqrt{4}({0})";
    case Op::kCopysign: return "copysign{4}({0}, {1})";
    case Op::kFloor: return "floor{4}({0})";
    case Op::kCeil: return "ceil{4}({0})";
    case Op::kTrunc: return "trunc{4}({0})";
    case Op::kRint: return "rint{4}({0})";
    case Op::kAnd: return "{0} & {1}";
    case Op::kOr: return "{0} | {1}";
    case Op::kXor: return "{0} ^ {1}";
    case Op::kEqual: return "{0} == {1}";
    case Op::kNotEqual: return "{0} != {1}";
    case Op::kLess: return "{0} < {1}";
    case Op::kLessEqual: return "{0} <= {1}";
    case Op::kWhere: return "{0} ? {1} : {2}";
    default: return libraryName(instruction.op) + std::string(instruction.args.size() == 1 ? "{4}({0})" : "{4}({0}, {1})");
  }
  // clang-format on
}

// Writes one pass of a kernel. Its values are v0, v1 and so on, and its operands p0, p1.
class PassWriter {
 public:
  PassWriter(const Pass& pass, const std::vector<bool>& onHost, GpuKernel& kernel, size_t firstWord)
      : pass_(pass),
        threading_(kernel.threading),
        onHost_(onHost),
        kernel_(kernel),
        firstWord_(firstWord) {}

  std::string whole(const std::string& tail) {
    std::string text = start();
    for (size_t i = 0; i < pass_.totals.size(); ++i) {
      const Total& total = pass_.totals[i];
      text += fmt::format("Totals<{}, {}> t{};\n",
                          isIntegerType(pass_.code[total.value].type) ? "long long" : "double",
                          static_cast<int>(total.op) - static_cast<int>(Op::kSum), i);
    }
    text += steps();
    return pass_.totals.empty() ? text : text + finish(tail);
  }

  /// For one thread, and a pass over single elements.
  std::string single() {
    std::string text = start();
    for (const Store& store : pass_.stores) {
      for (size_t part = 0; part < store.parts.size(); ++part)
        text += fmt::format("put(p{}[{}], v{});\n", store.operand, part, store.parts[part]);
    }
    return text;
  }

 private:
  std::string word(int64_t value) {
    kernel_.words.push_back(value);
    return fmt::format("args.words[{}]", kernel_.words.size() - 1 - firstWord_);
  }

  int partsOf(size_t operand) const { return isComplexType(pass_.operands[operand].type) ? 2 : 1; }

  std::string start() {
    std::string text;
    for (size_t i = 0; i < pass_.operands.size(); ++i) {
      const Operand& operand = pass_.operands[i];
      const bool byValue = onHost_[operand.buffer];
      (byValue ? kernel_.hostValues : kernel_.addresses)
          .emplace_back(kernel_.words.size(), operand.buffer);
      text += fmt::format("auto* const p{0} = ({1}*){2}{3};\n", i, typeText(operand.type),
                          byValue ? "&" : "", word(0));
      if (byValue) word(0);
      if (!byValue) text += fmt::format("__builtin_assume(__isGlobal(p{}));\n", i);
      std::vector<std::string> terms = {"0"};
      for (size_t at = 0; at < threading_.order.size() && pass_.elements() > 1; ++at) {
        const int64_t stride = operand.strides[threading_.order[at]];
        const bool isCols = at + 1 == threading_.order.size();
        const std::string factor = stride == 0 || (isCols && stride == 1)
                                       ? std::to_string(stride)
                                       : "(Index)" + word(stride);
        if (stride != 0) terms.push_back(fmt::format("spot.at[{}] * {}", at, factor));
        if (isCols) colStrides_[i] = factor;
      }
      addresses_.push_back(fmt::format("p{} + {} * ({})", i, partsOf(i), fmt::join(terms, " + ")));
    }
    return text + statements(Span::kNothing, "");
  }

  std::string valueOf(size_t at, const std::string& turn) {
    const Instruction& own = pass_.code[at];
    if (own.op == Op::kConstant)
      return fromBits(own.type, fmt::format("{:#x}ULL", static_cast<uint64_t>(bitsOf(own, {}))));
    if (own.op == Op::kNumber) {
      kernel_.numbers.emplace_back(kernel_.words.size(), own);
      return fromBits(own.type, word(0));
    }
    if (own.op == Op::kLoad && pass_.spans[at] == Span::kNothing)
      return fmt::format("widen(p{}[{}])", own.source, own.part);
    if (own.op == Op::kLoad) {
      return fmt::format("widen(in{}[{}][{} * {} + {}])", own.source, turn, partsOf(own.source),
                         pass_.spans[at] == Span::kRows ? "0" : "i", own.part);
    }
    const ValueType from = pass_.code[own.args.back()].type;
    const auto arg = [&](size_t i) { return fmt::format("v{}", own.args[i % own.args.size()]); };
    return fmt::format(fmt::runtime(patternOf(own, from)), arg(0), arg(1), arg(2), typeText(from),
                       from == VALUE_TYPE_FLOAT ? "f" : "");
  }

  std::string statements(Span span, const std::string& turn) {
    std::string text;
    for (size_t at = 0; at < pass_.code.size(); ++at) {
      if (pass_.spans[at] != span) continue;
      text +=
          fmt::format("const {} v{} = {};\n", typeText(pass_.code[at].type), at, valueOf(at, turn));
    }
    return text;
  }

  std::string move(bool loads, size_t operand, const std::string& own) {
    return fmt::format(
        "move<{}, {}, {}>({}, {}, {}, spot.count);\n", loads, partsOf(operand),
        threading_.accessBytes[operand] / alignOfValueType(pass_.operands[operand].type), own,
        addresses_[operand], colStrides_.emplace(operand, "0").first->second);
  }

  // All loads of a step come before its first store.
  std::string steps() {
    std::map<int, Span> loaded;
    for (size_t at = 0; at < pass_.code.size(); ++at) {
      if (pass_.code[at].op == Op::kLoad && pass_.spans[at] != Span::kNothing)
        loaded[pass_.code[at].source] = pass_.spans[at];
    }
    std::string inputs, loads, outputs, results, stores;
    for (const auto& [operand, span] : loaded) {
      inputs +=
          fmt::format("{} in{}[kUnroll][{} * {}] = {{}};\n", typeText(pass_.operands[operand].type),
                      operand, partsOf(operand), span == Span::kRows ? "1" : "kVector");
      loads += (span == Span::kRows ? "if (kUnrollsRows || turn == 0) " : "") +
               move(true, operand, fmt::format("in{}[turn]", operand));
    }
    for (const auto& [operand, parts] : pass_.stores) {
      outputs += fmt::format("{} out{}[{} * kVector];\n", typeText(pass_.operands[operand].type),
                             operand, parts.size());
      for (size_t part = 0; part < parts.size(); ++part)
        results += fmt::format("put(out{}[{} * i + {}], v{});\n", operand, parts.size(), part,
                               parts[part]);
      stores += move(false, operand, fmt::format("out{}", operand));
    }
    for (size_t i = 0; i < pass_.totals.size(); ++i)
      results += fmt::format("if (!kRagged || i < spot.count) t{}.take(i, v{});\n", i,
                             pass_.totals[i].value);
    const std::string rows = statements(Span::kRows, threading_.unrollsRows ? "turn" : "0");
    constexpr const char* kTurns = R"(#pragma unroll
for (int turn = 0; turn < kUnroll; ++turn) {
const Spot spot = place.spot(args, step, turn);
if (spot.count == 0) continue;
)";
    return fmt::format(R"(#pragma unroll 1
for (Unsigned step = place.part; step < (kReduces ? (Unsigned)args.steps : 1);
     step += kReduces ? (Unsigned)args.parts : 1) {{
{1}{0}{2}}}
{3}{0}{4}{5}#pragma unroll
for (int i = 0; i < kVector; ++i) {{
{6}{7}}}
{8}}}
}}
)",
                       kTurns, inputs, loads, threading_.unrollsRows ? "" : rows,
                       threading_.unrollsRows ? rows : "", outputs,
                       statements(Span::kElements, "turn"), results, stores);
  }

  std::string finish(const std::string& tail) {
    std::string meets, leaves, gathers, results;
    for (size_t i = 0; i < pass_.totals.size(); ++i) {
      const Total& total = pass_.totals[i];
      meets += fmt::format("t{}.meet(shared);\n", i);
      leaves += fmt::format("t{0}.leave(args, place, {0});\n", i);
      gathers += fmt::format("t{0}.gather(args, place, {0});\n", i);
      results +=
          fmt::format("put(({})[{}], t{}.at[i]);\n", addresses_[total.operand], total.part, i);
    }
    return fmt::format(R"(__shared__ long long shared[kThreads];
{0}if (args.parts > 1) {{
if (sharer() == 0) {{
{1}}}
if (!isLast(args, place)) return;
{2}{0}}}
if (sharer() != 0) return;
Spot spot = place.spot(args, 0, 0);
if (spot.count == 0) return;
#pragma unroll
for (int i = 0; i < kOwn; ++i, ++spot.at[kRank - 1]) {{
if (i >= spot.count) break;
{3}}}
{{
{4}}}
)",
                       meets, leaves, gathers, results, tail);
  }

  const Pass& pass_;
  const Threading& threading_;
  const std::vector<bool>& onHost_;
  GpuKernel& kernel_;
  size_t firstWord_;
  /// For each operand, as text: its address at `spot`, and its stride along a row.
  std::vector<std::string> addresses_;
  std::map<size_t, std::string> colStrides_;
};

GpuKernel writeKernel(const Pass& pass, const Pass* tail, const std::vector<size_t>& misalignments,
                      const std::vector<bool>& onHost) {
  GpuKernel kernel{"", Threading(pass, misalignments), {1, 0, 0}};
  const Threading& threading = kernel.threading;
  for (const size_t count : {threading.keptRows, threading.reducedRows, threading.colTiles,
                             threading.groups, threading.steps})
    kernel.words.push_back(static_cast<int64_t>(count));
  for (const size_t dim : threading.order)
    kernel.words.push_back(static_cast<int64_t>(pass.extents[dim]));
  const size_t first = kernel.words.size();
  const std::string last = tail != nullptr ? PassWriter(*tail, onHost, kernel, first).single() : "";
  const std::string body = PassWriter(pass, onHost, kernel, first).whole(last);
  const bool reducesCols = pass.reduced.back();
  kernel.partialBytes = 8 * pass.totals.size() * threading.keptThreads *
                        (reducesCols ? 1 : threading.colThreads * threading.vector);
  kernel.source = fmt::format(
      R"(using Index = {0};
using Unsigned = unsigned {0};
constexpr int kVector = {1}, kUnroll = {2}, kKeptRank = {3}, kReducedRank = {4}, kWords = {5};
constexpr int kColThreads = {6}, kReducedThreads = {7}, kKeptThreads = {8};
constexpr bool kUnrollsRows = {9}, kReduces = {10}, kReducesCols = {11}, kRagged = {12};
{13}
extern "C" __global__ void __launch_bounds__(kThreads) map(const __grid_constant__ Args args) {{
const Place place(args);
awaitEarlierKernel();
{14}}}
)",
      threading.isSmall ? "int" : "long long", threading.vector, threading.unroll,
      threading.keptRank, threading.order.size() - 1 - threading.keptRank,
      kernel.words.size() - first, threading.colThreads, threading.reducedThreads,
      threading.keptThreads, threading.unrollsRows, !pass.totals.empty(), reducesCols,
      pass.extents.back() % threading.vector != 0, kPrelude, body);
  return kernel;
}

}  // namespace

std::vector<GpuKernel> writeKernels(const Schedule& schedule,
                                    const std::vector<const Array*>& arrays, size_t inputCount) {
  std::vector<size_t> misalignments(schedule.buffers.size());
  std::vector<bool> onHost(schedule.buffers.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    misalignments[i] = reinterpret_cast<uintptr_t>(arrays[i]->data()) % 16;
    onHost[i] = i < inputCount && arrays[i]->size() == 1 && !arrays[i]->place().isGpu();
  }
  std::vector<GpuKernel> kernels;
  const std::vector<Pass>& passes = schedule.passes;
  for (size_t at = 0; at < passes.size(); ++at) {
    const Pass& pass = passes[at];
    const bool hasTail = std::count(pass.reduced.begin(), pass.reduced.end(), false) == 0 &&
                         at + 1 < passes.size() && passes[at + 1].elements() == 1 &&
                         passes[at + 1].totals.empty();
    kernels.push_back(writeKernel(pass, hasTail ? &passes[++at] : nullptr, misalignments, onHost));
  }
  return kernels;
}

}  // namespace paddle::map
