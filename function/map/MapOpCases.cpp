#include <fmt/format.h>

#include "paddle/function/map/MapOp.h"

namespace paddle {
namespace {

constexpr ValueType kFloat = VALUE_TYPE_FLOAT;
constexpr ValueType kDouble = VALUE_TYPE_DOUBLE;
constexpr ValueType kComplex = VALUE_TYPE_COMPLEX128;

struct Given {
  ValueType type;
  TensorShape shape;
  Layout layout = Layout::kRowMajor;
};

// `given` has the inputs, and then the first outputs. The others are new, in `layout`.
Case caseOf(const std::string& name, const std::string& text, const std::vector<Given>& given,
            Layout layout = Layout::kRowMajor) {
  Case item{name, FuncConfig().set("expr", text).set("numbers", "half=0.5")};
  const map::Syntax syntax = map::parse(text);
  const map::Roles roles = map::rolesOf(syntax, {"half"});
  std::vector<Array> blanks;
  blanks.reserve(given.size());
  std::vector<const Array*> arrays(roles.inputs.size() + roles.outputs.size());
  for (size_t i = 0; i < given.size(); ++i)
    arrays[i] = &blanks.emplace_back(Array::view(nullptr, given[i].type, given[i].shape));
  const map::Graph graph =
      map::bind(syntax, roles, map::foldNumbers(syntax, map::readNumbers("half=0.5")), arrays);
  for (size_t i = 0; i < arrays.size(); ++i) {
    const map::Buffer& buffer = graph.buffers[i];
    CaseArg arg =
        CaseArg::random(buffer.type, buffer.shape, i < given.size() ? given[i].layout : layout);
    arg.isRead =
        i >= roles.inputs.size() && syntax.names[roles.outputs[i - roles.inputs.size()]].isRead;
    (i < roles.inputs.size() ? item.inputs : item.outputs).push_back(arg);
  }
  return item;
}

std::string eachOf(const std::vector<const char*>& functions, const char* argument) {
  std::string text;
  for (const char* function : functions)
    text += fmt::format("{0} = {0}({1}); ", function, argument);
  return text;
}

void addFunctions(std::vector<Case>& cases, ValueType type) {
  const auto add = [&](const char* name, const std::string& text, size_t inputs) {
    cases.push_back(caseOf(fmt::format("{}_{}", name, valueTypeName(type)), text,
                           std::vector<Given>(inputs, {type, {3, 203}})));
  };
  add("choices",
      "a == b; a != b; where(a != 0, a, b); isnan(a); isinf(b); isfinite(a); logical_xor(a, b)", 2);
  add("sums", "a * b + a; abs(a); abs2(b); sum(abs2(a)); conj(a); real(a); imag(b); a ** 2", 2);
  add("casts",
      eachOf({"float16", "bfloat16", "float32", "float64", "complex64", "complex128", "int8",
              "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "bool"},
             "real(a) * 77"),
      1);
  if (type != VALUE_TYPE_BOOL)
    add("signs", "a - b; -a; +b; sign(a); a / (abs(b) + 1); round(a * 9); a ** 3", 2);
  if (!isComplexType(type)) {
    add("order", "a < b; a >= b; minimum(a, b); maximum(a, b); clip(a, b, 1); max(a); min(b)", 2);
    add("division", "a // b; a % b; fmod(a, b); floor(a * 9); ceil(a * 9); trunc(a * 9)", 2);
    add("reals",
        "hypot(a, b); arctan2(a, b); copysign(a, b); cbrt(a); erf(a); erfc(b); complex(a, b)", 2);
  }
  if (isIntegerType(type)) {
    add("bits", "a & b; a | b; a ^ b; ~a; a << b % 70; a >> b; a ** b; a ** (b & 7); a < 1000", 2);
    add("top",
        "_a = ~a; _b = b * 127 << a; _a // _b; _a % _b; _a // b; _a >> b; _a < _b; _a > int8(b); "
        "b ** _a; maximum(_a, _b); max(_b); min(_b); float32(_b); uint64(float64(_b))",
        2);
    return;
  }
  add("exponentials",
      eachOf({"exp", "exp2", "expm1", "sin", "cos", "sinh", "cosh", "tan", "tanh", "angle"}, "a"),
      1);
  add("inverses", eachOf({"arcsin", "arccos", "arctan", "arcsinh", "arctanh", "log1p"}, "a * half"),
      1);
  add("logarithms",
      eachOf({"log", "log2", "log10", "sqrt", "arccosh"}, "a + 2") + "(a + 2) ** b; (b + 2) ** -1",
      2);
}

void addWalks(std::vector<Case>& cases) {
  constexpr const char* kUpdate = "x += a * p; r -= a * q; rr = sum(abs2(r))";
  const Given scalar{kDouble, TensorShape::scalar()};
  for (const Layout layout : {Layout::kRowMajor, Layout::kColumnMajor, Layout::kPadded,
                              Layout::kStrided, Layout::kReversed, Layout::kUnaligned}) {
    for (const ValueType type : {kFloat, kComplex}) {
      const std::string suffix = fmt::format("{}_{}", layoutName(layout), valueTypeName(type));
      const Given own{type, {5, 36, 44}, layout};
      cases.push_back(caseOf("update_" + suffix, kUpdate,
                             {{type, TensorShape::scalar()}, own, {type, own.shape}, own, own}));
      cases.push_back(caseOf("scale_" + suffix, "w *= f + w; sum(w + 2)", {{type, {36, 1}}, own}));
      cases.push_back(caseOf("axes_" + suffix,
                             "_b = a + 1; sum(_b, axis=0); sum(_b, axis=(0, -1)); sum(_b, axis=2)",
                             {own}, layout));
    }
    for (const ValueType type : {VALUE_TYPE_COMPLEX64, kComplex}) {
      cases.push_back(
          caseOf(fmt::format("scale_rows_{}_{}", layoutName(layout), valueTypeName(type)),
                 "w *= f * f", {{type, {36, 1}}, {type, {5, 36, 45}, layout}}));
    }
  }
  for (const size_t count : {0, 1, 7, 4096, 40001}) {
    const Given line{kDouble, {count}};
    cases.push_back(
        caseOf(fmt::format("update_{}", count), kUpdate, {scalar, line, line, line, line}));
  }
  const std::vector<TensorShape> shapes = {{9000, 3},  {3, 9001},   {300, 132},
                                           {2, 20000}, {70, 5, 60}, {1, 9}};
  for (size_t i = 0; i < shapes.size(); ++i) {
    const ValueType type = std::array{kFloat, VALUE_TYPE_INT16, kDouble}.at(i % 3);
    for (const int axis : {0, 1}) {
      cases.push_back(caseOf(fmt::format("totals_{}_axis{}", i, axis),
                             fmt::format("y = a + 1; sum(y, axis={0}); max(a, axis={0}); "
                                         "min(a, axis={0}, keepdims=True)",
                                         axis),
                             {{type, shapes[i]}}));
    }
  }
  cases.push_back(
      caseOf("field", "w *= exp(0.1j * f)", {{kDouble, {9, 7, 1}}, {kComplex, {9, 7, 32}}}));
  cases.push_back(caseOf("outer", "a * b + c",
                         {{kFloat, {6, 1, 33}},
                          {VALUE_TYPE_INT8, {5, 1}},
                          {kDouble, {6, 5, 33}, Layout::kBroadcast}}));
  cases.push_back(
      caseOf("shortRows", "a + b", {{kFloat, {700, 2, 2}, Layout::kPadded}, {kFloat, {2, 1}}}));
  cases.push_back(caseOf("heldRow", "a * exp(b)", {{kFloat, {256, 260}}, {kFloat, {260}}}));
  cases.push_back(caseOf(
      "softmax", "_e = exp(x - max(x, axis=1, keepdims=True)); _e / sum(_e, axis=1, keepdims=True)",
      {{kFloat, {37, 500}}}));
  cases.push_back(caseOf("fill", "y = 3", {{VALUE_TYPE_FLOAT16, {9, 130}}}));
  cases.push_back(caseOf("emptySum", "sum(a, axis=0) + 1", {{kFloat, {0, 5}}}));
  const Given line{kDouble, {30011}};
  cases.push_back(caseOf("swap", "_t = a; a = b; b = _t", {line, line}));
  cases.push_back(caseOf("oldValue", "_old = x; x = abs(x); y = _old / sum(x)", {line}));
  cases.push_back(caseOf("scalars", "_n = sum(r * r); b = _n / (2 + rr); rr = _n; r *= b",
                         {scalar, scalar, line}));
  cases.push_back(caseOf("hostScalar", "a * x", {{kComplex, TensorShape::scalar()}, line}));
  cases.back().inputs[0].onHost = true;
}

}  // namespace

std::vector<Case> MapOp::cases() {
  std::vector<Case> cases;
  for (const ValueType type : kValueTypes) addFunctions(cases, type);
  addWalks(cases);
  return cases;
}

}  // namespace paddle
