#include <algorithm>
#include <cmath>

#include "paddle/function/map/plan/Graph.h"
#include "paddle/function/map/plan/Promotion.h"
#include "paddle/math/Overlap.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle::map {
namespace {

constexpr size_t kMaxRank = 64;
constexpr size_t kMaxReductions = 128;

// Twice the exponent, if a square root or a few products can stand for the power.
std::optional<int64_t> doubledExponent(const std::optional<Number>& number) {
  if (!number || number->imag != 0 || !(std::abs(number->real) <= 64)) return std::nullopt;
  if (number->real != 0.5 && number->real != std::floor(number->real)) return std::nullopt;
  return static_cast<int64_t>(2 * number->real);
}

std::optional<TensorShape> broadcast(const TensorShape& a, const TensorShape& b) {
  if (a.ndims() < b.ndims()) return broadcast(b, a);
  std::vector<size_t> dims = a.dims();
  for (size_t i = 0; i < b.ndims(); ++i) {
    size_t& own = dims[a.ndims() - b.ndims() + i];
    if (own != b[i] && own != 1 && b[i] != 1) return std::nullopt;
    if (own == 1) own = b[i];
  }
  return TensorShape(dims);
}

class Binder {
 public:
  Binder(const Syntax& syntax, const Roles& roles, const Numbers& numbers,
         const std::vector<const Array*>& arrays)
      : syntax_(syntax), roles_(roles), numbers_(numbers), arrays_(arrays) {
    for (const std::vector<int>* names : {&roles.inputs, &roles.outputs}) {
      for (const int name : *names) addArgument(name);
    }
  }

  Graph graph() && {
    for (const Statement& statement : syntax_.statements) {
      while (static_cast<int>(ofTerms_.size()) <= statement.value) {
        const size_t at = ofTerms_.size();
        ofTerms_.push_back(numbers_[at] ? -1 : nodeOf(syntax_.terms[at]));
      }
      ofNames_[statement.name] =
          syntax_.names[statement.name].isTemporary() ? ofTerms_.back() : assigned(statement);
    }
    for (const int name : roles_.outputs) graph_.results.push_back(ofNames_.at(name));
    return std::move(graph_);
  }

 private:
  template <class... Args>
  [[noreturn]] void refuse(size_t place, fmt::format_string<Args...> text, Args&&... args) const {
    syntax_.refuse(place, fmt::format(text, std::forward<Args>(args)...));
  }

  void addArgument(int name) {
    const Name& own = syntax_.names[name];
    const Array* array = arrays_[graph_.buffers.size()];
    bufferOf_[name] = graph_.buffers.size();
    if (array == nullptr) {
      if (own.isRead) refuse(own.place, "{} is changed in place, so it must be given", own.text);
      graph_.buffers.emplace_back();
      return;
    }
    if (array->ndims() > kMaxRank || array->shape() == TensorShape())
      refuse(own.place, "{} has no shape, or more than {} dimensions", own.text, kMaxRank);
    for (const int other : roles_.outputs) {
      if (other == name || !own.isAssigned) break;
      if (sharing(name, other) != Sharing::kApart) {
        refuse(own.place, "{} and {} are both written, but overlap in memory",
               syntax_.names[other].text, own.text);
      }
    }
    graph_.buffers.push_back({array->valueType(), array->shape(), array->strides()});
  }

  Sharing sharing(int name, int other) const {
    const Array* a = arrays_[bufferOf_.at(name)];
    const Array* b = arrays_[bufferOf_.at(other)];
    return a != nullptr && b != nullptr ? sharingOf(*a, *b) : Sharing::kApart;
  }

  // Equal nodes are one.
  int add(Node node) {
    const auto [found, isNew] = known_.emplace(
        std::tuple(node.op, node.type, node.shape.dims(), node.args, node.detail), known_.size());
    if (!isNew) return found->second;
    const auto isCostly = [&](int arg) { return costly_[arg]; };
    costly_.push_back(
        !isReduction(node.op) && node.op != Op::kHold &&
        (isFromLibrary(node.op) || std::any_of(node.args.begin(), node.args.end(), isCostly)));
    graph_.nodes.push_back(std::move(node));
    return found->second;
  }

  int unary(Op op, int node, ValueType type) {
    return add({op, type, graph_.nodes[node].shape, {node}});
  }

  int constant(ValueType type, int64_t value) {
    return add({Op::kConstant, type, TensorShape::scalar(), {}, value});
  }

  // Back ends order only signed integers. With its top bit flipped, a uint64 is an int64 of the
  // same rank.
  int withTopFlipped(int node) {
    return add({Op::kXor,
                VALUE_TYPE_INT64,
                graph_.nodes[node].shape,
                {node, constant(VALUE_TYPE_INT64, INT64_MIN)}});
  }

  int read(int name, size_t place) {
    if (const auto found = ofNames_.find(name); found != ofNames_.end()) return found->second;
    bool overlaps = false;
    for (const int output : syntax_.names[name].isAssigned ? std::vector<int>() : roles_.outputs) {
      const Sharing shared = sharing(name, output);
      if (shared == Sharing::kSameView) return read(output, place);
      overlaps = overlaps || shared == Sharing::kOverlapping;
      if (shared == Sharing::kOverlapping && ofNames_.count(output) > 0) {
        refuse(place, "{} overlaps {} in memory, so it cannot be read once that is written",
               syntax_.names[name].text, syntax_.names[output].text);
      }
    }
    const size_t at = bufferOf_.at(name);
    const Buffer& buffer = graph_.buffers[at];
    const int load = add({Op::kLoad, buffer.type, buffer.shape, {}, static_cast<int64_t>(at)});
    return overlaps ? unary(Op::kHold, load, buffer.type) : load;
  }

  ValueType commonType(const std::vector<int>& terms, bool asFloats = false) const {
    ValueType type = VALUE_TYPE_BOOL;
    Kind kind = Kind::kBool;
    for (const int term : terms) {
      if (numbers_[term]) {
        kind = std::max(kind, numbers_[term]->kind);
      } else {
        const ValueType own = graph_.nodes[ofTerms_[term]].type;
        type = promote(type, asFloats && own != VALUE_TYPE_BOOL ? floatTypeFor(own) : own);
      }
    }
    return promote(type, kind);
  }

  int converted(int term, ValueType type) {
    if (const std::optional<Number>& number = numbers_[term]) {
      if (kindOf(type) == Kind::kInteger && !number->fits(type)) {
        refuse(syntax_.terms[term].place, "the integer {:.20g} does not fit {}", number->real,
               valueTypeName(type));
      }
      return add({Op::kNumber, type, TensorShape::scalar(), {}, term});
    }
    const int node = ofTerms_[term];
    return graph_.nodes[node].type == type ? node : unary(Op::kCast, node, type);
  }

  int nodeOf(const Term& term) {
    if (term.op == Op::kName) return read(term.name, term.place);
    if (term.op == Op::kCast) return cast(term);
    const std::vector<int> operands(term.args.begin() + (term.op == Op::kWhere ? 1 : 0),
                                    term.args.end());
    const ValueType type = operandType(term, operands);
    const std::optional<size_t> signedSide = signedSideOf(term);
    if (signedSide) return compareAcrossSigns(term, *signedSide);
    Node node{term.op, type, TensorShape::scalar()};
    if (term.op == Op::kWhere) node.args.push_back(converted(term.args[0], VALUE_TYPE_BOOL));
    for (const int operand : operands) node.args.push_back(converted(operand, type));
    if (isReduction(term.op)) return reduction(term, node);
    node.shape = commonShape(term, node.args);
    if (term.op == Op::kPower) simplifyPower(term, node);
    for (int& arg : node.args) arg = heldIfRepeated(arg, node.shape);
    const std::array<ValueType, 4> results = {type, VALUE_TYPE_BOOL, partTypeOf(type),
                                              complexTypeFor(type)};
    node.type = results.at(term.operation->result);
    return add(node);
  }

  TensorShape commonShape(const Term& term, const std::vector<int>& nodes) const {
    TensorShape common = TensorShape::scalar();
    for (const int node : nodes) {
      const TensorShape& own = graph_.nodes[node].shape;
      const std::optional<TensorShape> shape = broadcast(common, own);
      if (!shape) {
        refuse(term.place, "the shapes {} and {} do not broadcast", common.toString(),
               own.toString());
      }
      common = *shape;
    }
    return common;
  }

  // Of a comparison between a uint64 and an integer that may be negative, which no type holds both
  // of.
  std::optional<size_t> signedSideOf(const Term& term) const {
    for (size_t side = 0; side < 2 && isComparison(term.op); ++side) {
      const int own = term.args[side];
      const ValueType type = commonType({own});
      if (commonType({term.args[1 - side]}) == VALUE_TYPE_UINT64 &&
          kindOf(type) == Kind::kInteger &&
          (numbers_[own] ? !numbers_[own]->fits(VALUE_TYPE_UINT64) : !isUnsignedType(type)))
        return side;
    }
    return std::nullopt;
  }

  // A negative integer compares with any uint64 as it does with 0.
  int compareAcrossSigns(const Term& term, size_t signedSide) {
    const auto compare = [&](Op op, std::vector<int> args) {
      return add({op, VALUE_TYPE_BOOL, commonShape(term, args), std::move(args)});
    };
    const auto inOrder = [&](int own, int other) {
      return compare(term.op, signedSide == 0 ? std::vector{own, other} : std::vector{other, own});
    };
    const int own = converted(term.args[signedSide], VALUE_TYPE_INT64);
    const int zero = constant(VALUE_TYPE_INT64, 0);
    return compare(Op::kWhere, {compare(Op::kLess, {own, zero}), inOrder(own, zero),
                                inOrder(unary(Op::kCast, own, VALUE_TYPE_UINT64),
                                        ofTerms_[term.args[1 - signedSide]])});
  }

  ValueType operandType(const Term& term, const std::vector<int>& operands) const {
    const Operation& operation = *term.operation;
    if (operation.lift == Operation::kToBool) return VALUE_TYPE_BOOL;
    ValueType type = commonType(operands);
    if (isIntegerType(type) && operation.lift == Operation::kToFloat)
      type = floatTypeFor(commonType(operands, true));
    if (isIntegerType(type) && operation.lift == Operation::kIntegerToDouble)
      type = VALUE_TYPE_DOUBLE;
    if (type == VALUE_TYPE_BOOL && operation.lift == Operation::kBoolToInt8) type = VALUE_TYPE_INT8;
    if (kindOf(type) < operation.least || kindOf(type) > operation.most) {
      refuse(term.place, "{} does not take {}{}", operation.name, valueTypeName(type),
             term.op == Op::kXor ? "; a power is written **" : "");
    }
    for (const int operand : operands) {
      if (isComparison(term.op) && kindOf(type) == Kind::kInteger && numbers_[operand] &&
          !numbers_[operand]->fits(type))
        type = VALUE_TYPE_INT64;
    }
    return type;
  }

  int cast(const Term& term) {
    const int arg = term.args[0];
    const ValueType from = commonType({arg});
    if (isComplexType(from) && !isComplexType(term.type) && term.type != VALUE_TYPE_BOOL) {
      refuse(term.place, "a cast to {} would drop the imaginary part; use real() or abs() first",
             valueTypeName(term.type));
    }
    if (numbers_[arg] && !isIntegerType(from) && kindOf(term.type) == Kind::kInteger)
      return unary(Op::kCast, converted(arg, from), term.type);
    return converted(arg, term.type);
  }

  void simplifyPower(const Term& term, Node& node) const {
    const std::optional<Number>& exponent = numbers_[term.args[1]];
    if (exponent && exponent->real < 0 && isIntegerType(node.type))
      refuse(term.place, "an integer has no negative power; make one side a real number");
    const std::optional<int64_t> doubled = doubledExponent(exponent);
    // Longer products of real numbers would be less accurate than the library's power.
    if (!doubled || (kindOf(node.type) == Kind::kReal && (*doubled < -2 || *doubled > 8))) return;
    node.op = *doubled == 1 ? Op::kSqrt : Op::kWholePower;
    node.detail = *doubled / 2;
    node.args.pop_back();
  }

  // A costly value that many rows share is computed once, in a pass of its own. One that is the
  // same along a row needs none, since the back ends take it out of their inner loop.
  int heldIfRepeated(int arg, const TensorShape& whole) {
    const TensorShape& own = graph_.nodes[arg].shape;
    const bool pays = costly_[arg] && own.ndims() > 0 && own.dims().back() > 1 &&
                      whole.getElements() >= 1 << 16 &&
                      whole.getElements() / 16 >= own.getElements();
    return pays ? unary(Op::kHold, arg, graph_.nodes[arg].type) : arg;
  }

  int reduction(const Term& term, Node node) {
    if (++reductions_ > kMaxReductions)
      refuse(term.place, "there are more than {} reductions, which is the limit", kMaxReductions);
    const TensorShape from = graph_.nodes[node.args[0]].shape;
    const auto rank = static_cast<int>(from.ndims());
    uint64_t axes = term.axes || rank == 0 ? 0 : ~uint64_t{0} >> (64 - rank);
    for (const int64_t axis : term.axes.value_or(std::vector<int64_t>())) {
      // NumPy lets these two pass.
      if (rank == 0 && (axis == 0 || axis == -1)) continue;
      if (axis < -rank || axis >= rank)
        refuse(term.place, "the shape {} has no axis {}", from.toString(), axis);
      const uint64_t own = bit(static_cast<int>((axis + rank) % rank));
      if ((axes & own) != 0) refuse(term.place, "the axis {} is given twice", axis);
      axes |= own;
    }
    std::vector<size_t> dims;
    bool isEmpty = false;
    for (int axis = 0; axis < rank; ++axis) {
      isEmpty = isEmpty || (hasBit(axes, axis) && from[axis] == 0);
      if (!hasBit(axes, axis) || term.keepsDims)
        dims.push_back(hasBit(axes, axis) ? 1 : from[axis]);
    }
    if (isEmpty && term.op != Op::kSum) {
      refuse(term.place, "the shape {} leaves {} no element to choose", from.toString(),
             term.operation->name);
    }
    if (term.op == Op::kSum && isIntegerType(node.type) && node.type != VALUE_TYPE_UINT64)
      node.type = VALUE_TYPE_INT64;
    node.shape = TensorShape(dims);
    node.detail = static_cast<int64_t>(axes);
    if (isEmpty) return add({Op::kConstant, node.type, node.shape});
    if (term.op == Op::kSum || node.type != VALUE_TYPE_UINT64) return add(node);
    node.type = VALUE_TYPE_INT64;
    node.args = {withTopFlipped(unary(Op::kCast, node.args[0], node.type))};
    return unary(Op::kCast, withTopFlipped(add(node)), VALUE_TYPE_UINT64);
  }

  int assigned(const Statement& statement) {
    const std::string& name = syntax_.names[statement.name].text;
    const std::optional<Number>& number = numbers_[statement.value];
    const ValueType type = commonType({statement.value});
    const TensorShape shape =
        number ? TensorShape::scalar() : graph_.nodes[ofTerms_[statement.value]].shape;
    const bool isNew = arrays_[bufferOf_.at(statement.name)] == nullptr;
    Buffer& buffer = graph_.buffers[bufferOf_.at(statement.name)];
    if (isNew && ofNames_.count(statement.name) == 0)
      buffer = {type, shape, rowMajorStrides(shape)};
    if (isNew && !statement.isUpdate && (type != buffer.type || shape != buffer.shape)) {
      refuse(statement.place,
             "{} was {} {}, and cannot become {} {}; give the earlier value a name such as _{}",
             name, valueTypeName(buffer.type), buffer.shape.toString(), valueTypeName(type),
             shape.toString(), name);
    }
    if ((number ? promote(buffer.type, number->kind) : promote(buffer.type, type)) != buffer.type) {
      refuse(statement.place,
             "{} is {}, but its value is {}, and an array is never narrowed without a cast", name,
             valueTypeName(buffer.type), valueTypeName(type));
    }
    if (broadcast(shape, buffer.shape) != buffer.shape) {
      refuse(statement.place, "{} has the shape {}, but its value has {}", name,
             buffer.shape.toString(), shape.toString());
    }
    const int value = converted(statement.value, buffer.type);
    if (shape == buffer.shape) return value;
    return add({Op::kStretch, buffer.type, buffer.shape, {heldIfRepeated(value, buffer.shape)}});
  }

  const Syntax& syntax_;
  const Roles& roles_;
  const Numbers& numbers_;
  const std::vector<const Array*>& arrays_;
  Graph graph_;
  std::map<int, size_t> bufferOf_;
  /// The node of each term, or -1 for a number, and that of each name's latest assignment.
  std::vector<int> ofTerms_;
  std::map<int, int> ofNames_;
  std::map<std::tuple<Op, ValueType, std::vector<size_t>, std::vector<int>, int64_t>, int> known_;
  /// For each node, whether computing it calls the mathematical library.
  std::vector<bool> costly_;
  size_t reductions_ = 0;
};

}  // namespace

Sharing sharingOf(const Array& a, const Array& b) {
  if (!overlaps(a, b)) return Sharing::kApart;
  const bool same = a.data() == b.data() && a.valueType() == b.valueType() &&
                    a.shape() == b.shape() && a.strides() == b.strides();
  return same ? Sharing::kSameView : Sharing::kOverlapping;
}

void describeNumbers(const Syntax& syntax, const Numbers& numbers,
                     std::vector<int64_t>& signature) {
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (const std::optional<Number>& number = numbers[i]) {
      auto word = static_cast<int64_t>(number->kind);
      for (const ValueType type : kValueTypes) {
        if (number->kind == Kind::kInteger && kindOf(type) == Kind::kInteger)
          word = 4 * word + (number->fits(type) ? 1 : 0);
      }
      signature.push_back(word);
    } else if (const Term& term = syntax.terms[i]; term.op == Op::kPower) {
      const std::optional<Number>& exponent = numbers[term.args[1]];
      signature.push_back(doubledExponent(exponent).value_or(INT64_MAX));
      signature.push_back(exponent && exponent->real < 0 ? 1 : 0);
    }
  }
}

Graph bind(const Syntax& syntax, const Roles& roles, const Numbers& numbers,
           const std::vector<const Array*>& arrays) {
  return Binder(syntax, roles, numbers, arrays).graph();
}

}  // namespace paddle::map
