#include "paddle/function/circuit/qasm/Condition.h"

#include <algorithm>

namespace paddle {
namespace {

using Bits = std::vector<bool>;
using Op = Condition::Op;

bool isTrue(const Bits& value) {
  return std::find(value.begin(), value.end(), true) != value.end();
}

bool less(const Bits& a, const Bits& b) {
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
}

Bits combine(Op::Kind kind, Bits a, Bits b) {
  a.resize(std::max(a.size(), b.size()));
  b.resize(a.size());
  switch (kind) {
    case Op::kOr:
      return {isTrue(a) || isTrue(b)};
    case Op::kAnd:
      return {isTrue(a) && isTrue(b)};
    case Op::kEqual:
    case Op::kUnequal:
      return {(a == b) == (kind == Op::kEqual)};
    case Op::kLess:
    case Op::kAtLeast:
      return {less(a, b) == (kind == Op::kLess)};
    case Op::kGreater:
    case Op::kAtMost:
      return {less(b, a) == (kind == Op::kGreater)};
    default:
      std::transform(a.begin(), a.end(), b.begin(), a.begin(), [&](bool x, bool y) {
        return kind == Op::kBitOr ? x || y : kind == Op::kBitAnd ? x && y : x != y;
      });
      return a;
  }
}

}  // namespace

bool Condition::holds(const Bits& bits) const {
  std::vector<Bits> stack;
  for (const Op& op : ops) {
    if (op.kind == Op::kBits) {
      const auto first = bits.begin() + static_cast<ptrdiff_t>(op.first);
      stack.emplace_back(first, first + static_cast<ptrdiff_t>(op.size));
    } else if (op.kind == Op::kNumber) {
      stack.push_back(op.number);
    } else if (op.kind == Op::kNot) {
      stack.back() = {!isTrue(stack.back())};
    } else if (op.kind == Op::kInvert) {
      stack.back().flip();
    } else {
      stack.end()[-2] = combine(op.kind, std::move(stack.end()[-2]), std::move(stack.back()));
      stack.pop_back();
    }
  }
  return isTrue(stack.back());
}

}  // namespace paddle
