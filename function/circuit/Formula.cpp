#include "paddle/function/circuit/Formula.h"

#include <algorithm>
#include <utility>

#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

using Op = FormulaOp;

bool isZero(const BitWords& x) {
  return std::all_of(x.begin(), x.end(), [](uint64_t word) { return word == 0; });
}

// A count that is too large for one word is as good as the largest.
uint64_t countOf(const BitWords& x) {
  return isZero({x.begin() + 1, x.end()}) ? x[0] : ~uint64_t{0};
}

// The operands have one length, which holds the result too.
BitWords applyWide(const Op& op, BitWords x, const BitWords& y) {
  const size_t bits = 64 * x.size();
  BitWords result(x.size());
  switch (op.kind) {
    case Op::kNot:
    case Op::kOr:
    case Op::kAnd:
      return {applyNarrow(op, isZero(x) ? 0 : 1, isZero(y) ? 0 : 1)};
    case Op::kEqual:
      return {x == y ? 1U : 0U};
    case Op::kLess:
      return {std::lexicographical_compare(x.rbegin(), x.rend(), y.rbegin(), y.rend()) ? 1U : 0U};
    case Op::kCountOnes:
      for (const uint64_t word : x) result[0] += countBits(word);
      return result;
    case Op::kExtendSign:
      if (op.value > 0 && readBits(x.data(), op.value - 1, 1) == 1)
        copyBits(BitWords(x.size(), ~uint64_t{0}), 0, bits - op.value, x, op.value);
      return x;
    case Op::kJoin:
      copyBits(y, 0, bits - op.value, x, op.value);
      return x;
    case Op::kShiftLeft:
    case Op::kShiftRight: {
      const size_t by = std::min<uint64_t>(countOf(y), bits);
      const bool left = op.kind == Op::kShiftLeft;
      copyBits(x, left ? 0 : by, bits - by, result, left ? by : 0);
      return result;
    }
    case Op::kAdd:
    case Op::kSubtract: {
      bool carry = op.kind == Op::kSubtract;
      for (size_t at = 0; at < x.size(); ++at) {
        result[at] = x[at] + (op.kind == Op::kAdd ? y[at] : ~y[at]) + (carry ? 1 : 0);
        carry = result[at] < x[at] || (carry && result[at] == x[at]);
      }
      return result;
    }
    default:
      for (size_t at = 0; at < x.size(); ++at) x[at] = applyNarrow(op, x[at], y[at]);
      return x;
  }
}

BitWords cutWords(BitWords value, size_t size) {
  value.resize(std::max<size_t>(wordsFor(size), 1));
  value.back() = cutTo(value.back(), size - 64 * (value.size() - 1));
  return value;
}

void checkWidths(const Op& op, size_t x, size_t y) {
  const bool onlyNarrow =
      op.kind >= Op::kMultiply || (op.kind >= Op::kToReal && op.kind <= Op::kRealFunction);
  if (onlyNarrow && std::max({x, y, size_t{op.size}}) > 64)
    fail("this arithmetic takes at most 64 bits, but a value has {}", std::max(x, y));
  if ((op.kind == Op::kJoin || op.kind == Op::kExtendSign) && op.value != x)
    fail("an operation is for {} bits, but its operand has {}", op.value, x);
}

}  // namespace

Formula::Formula(uint64_t number, size_t size)
    : ops_{{Op::kNumber, static_cast<uint32_t>(size), cutTo(number, size)}}, wide_(size > 64) {}

// The words are joined as a balanced tree, so that evaluating them takes n log n steps.
Formula::Formula(const BitWords& number, size_t size) : wide_(size > 64) {
  const auto write = [&](const auto& self, size_t first, size_t bits) -> void {
    if (bits <= 64) {
      const uint64_t word = first < number.size() ? cutTo(number[first], bits) : 0;
      return ops_.push_back({Op::kNumber, static_cast<uint32_t>(bits), word});
    }
    const size_t low = wordsFor(bits) / 2;
    self(self, first, 64 * low);
    self(self, first + low, bits - 64 * low);
    ops_.push_back({Op::kJoin, static_cast<uint32_t>(bits), 64 * low});
  };
  write(write, 0, size);
}

Formula Formula::real(double number) { return Formula(bitsOf(number), 64); }

Formula Formula::of(const Angle& angle) {
  if (angle.isNumber()) return real(angle.number());
  std::vector<Op> ops;
  for (const AngleOp& op : angle.ops()) {
    if (op.kind == AngleOp::kNumber) {
      ops.push_back({Op::kNumber, 64, bitsOf(op.number)});
    } else if (op.kind == AngleOp::kParameter) {
      ops.push_back({Op::kParameter, 64, static_cast<uint64_t>(op.parameter)});
    } else {
      ops.push_back({op.kind < AngleOp::kAdd ? Op::kRealFunction : Op::kRealOperation, 64,
                     static_cast<uint64_t>(op.kind)});
    }
  }
  return fromOps(ops);
}

Formula Formula::bits(size_t first, size_t size) {
  return fromOps({{Op::kBits, static_cast<uint32_t>(size), first}});
}

Formula Formula::fromOps(const std::vector<Op>& ops) {
  Formula result;
  result.ops_ = ops;
  std::vector<size_t> sizes;
  for (Op& op : result.ops_) {
    const size_t operands = op.kind >= Op::kJoin ? 2 : op.kind >= Op::kLoad ? 1 : 0;
    if (sizes.size() < operands) fail("an operation of a formula lacks an operand");
    if (operands > 0) checkWidths(op, sizes[sizes.size() - operands], sizes.back());
    if (op.kind == Op::kNumber) op.value = cutTo(op.value, op.size);
    sizes.resize(sizes.size() - operands);
    sizes.push_back(op.size);
    result.constant_ = result.constant_ && (op.kind == Op::kNumber || op.kind > Op::kLoad);
    result.wide_ = result.wide_ || op.size > 64;
    result.depth_ = std::max(result.depth_, static_cast<int>(sizes.size()));
  }
  if (sizes.size() != 1) fail("a formula must have one value, but has {}", sizes.size());
  return result;
}

Formula Formula::then(Op op) const {
  if (op.kind == Op::kResize && op.size == size()) return *this;
  return then(op, Formula());
}

Formula Formula::then(Op op, const Formula& y) const {
  constexpr size_t kMaxOps = 1000000;
  checkWidths(op, size(), y.size());
  const bool constant = constant_ && y.constant_ && op.kind != Op::kLoad;
  const bool wide = wide_ || y.wide_ || op.size > 64;
  if (constant && !wide) return Formula(applyNarrow(op, number(), y.number()), op.size);
  if (ops_.size() + y.ops_.size() > kMaxOps)
    fail("a classical expression has more than {} operations", kMaxOps);
  Formula result = *this;
  if (op.kind >= Op::kJoin) {
    result.ops_.insert(result.ops_.end(), y.ops_.begin(), y.ops_.end());
    result.depth_ = std::max(depth_, y.depth_ + 1);
  }
  result.ops_.push_back(op);
  result.constant_ = constant;
  result.wide_ = wide;
  return constant ? Formula(result.evaluate(), op.size) : result;
}

bool Formula::isNarrow() const { return !wide_ && depth_ <= kMaxFormulaDepth; }

Formula Formula::withParameters(const std::vector<double>& values) const {
  Formula result = *this;
  for (Op& op : result.ops_) {
    if (op.kind == Op::kParameter) op = {Op::kNumber, 64, bitsOf(values.at(op.value))};
  }
  return result;
}

BitWords Formula::evaluate(const BitWords& memory) const {
  if (isNarrow()) return {number(memory)};
  std::vector<BitWords> stack;
  for (const Op& op : ops_) {
    BitWords value(wordsFor(op.size));
    if (op.kind == Op::kBits) {
      copyBits(memory, op.value, op.size, value, 0);
    } else if (op.kind < Op::kBits) {
      value = {op.value};
    } else if (op.kind == Op::kLoad) {
      if (const uint64_t offset = countOf(stack.back()); liesWithin(offset, op.size, op.span))
        copyBits(memory, op.value + offset, op.size, value, 0);
      stack.pop_back();
    } else {
      BitWords y;
      if (op.kind >= Op::kJoin) {
        y = std::move(stack.back());
        stack.pop_back();
      }
      const size_t words = std::max({stack.back().size(), y.size(), value.size()});
      stack.back().resize(words);
      y.resize(words);
      value = applyWide(op, std::move(stack.back()), y);
      stack.pop_back();
    }
    stack.push_back(cutWords(std::move(value), op.size));
  }
  return std::move(stack.back());
}

uint64_t Formula::number(const BitWords& memory) const {
  return isNarrow() ? evaluateNarrow(ops_.data(), ops_.data() + ops_.size(), memory.data())
                    : evaluate(memory)[0];
}

bool Formula::holds(const BitWords& memory) const {
  return isNarrow() ? number(memory) != 0 : !isZero(evaluate(memory));
}

}  // namespace paddle
