#include "paddle/function/circuit/Condition.h"

#include <algorithm>
#include <utility>

namespace paddle {
namespace {

using Bits = std::vector<bool>;
using Op = Condition::Op;

// A literal has no width of its own: it goes on with `fill` for ever.
struct Value {
  Bits bits;
  bool sized = true;
  bool fill = false;

  bool isTrue() const { return fill || std::find(bits.begin(), bits.end(), true) != bits.end(); }
  void resize(size_t size) { bits.resize(size, fill); }
};

Value truth(bool holds) { return {{holds}}; }

bool less(const Bits& a, const Bits& b) {
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
}

Value shifted(Value a, const Bits& by, bool left) {
  constexpr size_t kLiteralBits = 64;
  if (!a.sized) a.resize(std::max(a.bits.size(), kLiteralBits));
  const size_t size = a.bits.size();
  size_t count = 0;
  for (auto bit = by.rbegin(); bit != by.rend(); ++bit)
    count = std::min(2 * count + (*bit ? 1 : 0), size);
  Bits result(size);
  for (size_t i = count; i < size; ++i) result[left ? i : i - count] = a.bits[left ? i - count : i];
  return {result};
}

// The operations that go bit by bit, on values of one width. Sums wrap around.
Value bitwise(Op::Kind kind, Value a, const Value& b) {
  bool carry = kind == Op::kSubtract;
  const auto next = [&](bool x, bool y) {
    if (kind == Op::kBitOr) return x || y;
    if (kind == Op::kBitAnd) return x && y;
    if (kind == Op::kBitXor) return x != y;
    y = y != (kind == Op::kSubtract);
    return (x != y) != std::exchange(carry, x == y ? x : carry);
  };
  for (size_t i = 0; i < a.bits.size(); ++i) a.bits[i] = next(a.bits[i], b.bits[i]);
  a.sized = a.sized || b.sized;
  a.fill = !a.sized && next(a.fill, b.fill);
  return a;
}

Value combine(Op::Kind kind, Value a, Value b) {
  if (kind == Op::kOr) return truth(a.isTrue() || b.isTrue());
  if (kind == Op::kAnd) return truth(a.isTrue() && b.isTrue());
  if (kind == Op::kShiftLeft || kind == Op::kShiftRight)
    return shifted(a, b.bits, kind == Op::kShiftLeft);
  const size_t width = std::max(a.bits.size(), b.bits.size()) + (a.sized || b.sized ? 0 : 1);
  a.resize(width);
  b.resize(width);
  if (kind == Op::kEqual || kind == Op::kUnequal)
    return truth((a.bits == b.bits) == (kind == Op::kEqual));
  if (kind == Op::kLess || kind == Op::kAtLeast)
    return truth(less(a.bits, b.bits) == (kind == Op::kLess));
  if (kind == Op::kGreater || kind == Op::kAtMost)
    return truth(less(b.bits, a.bits) == (kind == Op::kGreater));
  return bitwise(kind, std::move(a), b);
}

}  // namespace

bool Condition::holds(const Bits& bits) const {
  std::vector<Value> stack;
  for (const Op& op : ops) {
    if (op.kind == Op::kBits) {
      const auto first = bits.begin() + static_cast<ptrdiff_t>(op.first);
      stack.push_back({Bits(first, first + static_cast<ptrdiff_t>(op.size))});
    } else if (op.kind == Op::kNumber) {
      stack.push_back({op.number, false});
    } else if (op.kind == Op::kNot) {
      stack.back() = truth(!stack.back().isTrue());
    } else if (op.kind == Op::kInvert) {
      stack.back().bits.flip();
      stack.back().fill = !stack.back().sized && !stack.back().fill;
    } else if (op.kind == Op::kResize) {
      stack.back().resize(op.size);
      stack.back() = {stack.back().bits};
    } else {
      stack.end()[-2] = combine(op.kind, std::move(stack.end()[-2]), std::move(stack.back()));
      stack.pop_back();
    }
  }
  return stack.back().isTrue();
}

}  // namespace paddle
