#include "paddle/testing/Support.h"

namespace paddle {
namespace {

BufferArgs described(const std::vector<std::pair<ValueType, TensorShape>>& args,
                     ArgType argType = ASSIGN_TO) {
  BufferArgs list;
  for (const auto& [type, shape] : args) list.addArg(BufferArg(type, shape, argType));
  return list;
}

BufferArgs floats(const std::vector<TensorShape>& shapes, ArgType argType = ASSIGN_TO) {
  BufferArgs list;
  for (const TensorShape& shape : shapes) list.addArg(BufferArg(VALUE_TYPE_FLOAT, shape, argType));
  return list;
}

const char* const kRowDot = "a: (..., m, n), b: (..., m, n) -> out: (..., m)";

TEST(Shapes, NameTheSizesOfACall) {
  const FunctionSchema schema = schemaOf<float, double>("", kRowDot);
  const NamedSizes sizes =
      schema.sizesOf({}, floats({{2, 3, 4, 5}, {2, 3, 4, 5}}), floats({{2, 3, 4}}));
  EXPECT_EQ(sizes.batch(), 6);
  EXPECT_EQ(sizes["m"], 4);
  EXPECT_EQ(sizes["n"], 5);
  EXPECT_REFUSED(sizes["k"], "no size named \"k\"");
  EXPECT_EQ(schema.sizesOf({}, floats({{4, 5}, {4, 5}}), floats({{4}})).batch(), 1);
}

TEST(Shapes, ARefusalNamesTheArgumentAndWhatItMustBe) {
  const FunctionSchema schema = schemaOf<float, double>("", kRowDot);
  EXPECT_REFUSED(schema.sizesOf({}, floats({{5}, {5}}), floats({{1}})),
                 "input a is float32 (5), but must be (..., m, n)");
  EXPECT_REFUSED(schema.sizesOf({}, floats({{4, 5}, {4, 6}}), floats({{4}})),
                 "input b is float32 (4, 6), but must be float32 (4, 5), which is (..., m, n)");
  EXPECT_REFUSED(schema.sizesOf({}, floats({{2, 4, 5}, {4, 5}}), floats({{2, 4}})), "input b",
                 "(2, 4, 5)");
  EXPECT_REFUSED(
      schema.sizesOf({}, floats({{4, 5}, {4, 5}}), described({{VALUE_TYPE_DOUBLE, {4}}})),
      "output out is float64 (4), but must be float32 (4)");
  EXPECT_REFUSED(schema.sizesOf({}, floats({{4, 5}, {4, 5}}), floats({{4}}, ADD_TO)), "ADD_TO");
}

TEST(Shapes, PaddlesEmptyShapeIsNoScalar) {
  const FunctionSchema schema = schemaOf<float>("", "x: (n) -> sum: ()");
  EXPECT_NO_THROW(schema.sizesOf({}, floats({{3}}), floats({TensorShape::scalar()})));
  EXPECT_REFUSED(schema.sizesOf({}, floats({{3}}), floats({TensorShape()})), "output sum");
}

TEST(Shapes, GiveTheOutputsTheirTypesAndShapes) {
  const FunctionSchema schema = schemaOf<complex64, double>(
      "", "x: (..., n, 3) -> same: (..., 2, n), norm: real (...), top: int64 (k), half: (h)",
      [](const FuncConfig&, NamedSizes& sizes) { sizes.set("h", sizes["n"] / 2); });
  const std::vector<OutputSpec> specs =
      schema.outputSpecs(FuncConfig().set("k", 4), described({{VALUE_TYPE_COMPLEX64, {7, 9, 3}}}));
  std::string text;
  for (const OutputSpec& spec : specs) text += valueTypeName(spec.type) + spec.shape.toString();
  EXPECT_EQ(text, "complex64(7, 2, 9)float32(7)int64(4)complex64(4)");
  EXPECT_REFUSED(schema.outputSpecs({}, described({{VALUE_TYPE_DOUBLE, {9, 3}}})), "the size k",
                 "output top");
  EXPECT_REFUSED(schema.outputSpecs({}, described({{VALUE_TYPE_DOUBLE, {9, 4}}})), "(..., n, 3)");
}

TEST(Shapes, ARealArgumentDecidesTheComplexType) {
  const FunctionSchema schema = schemaOf<complex64, complex128>("", "x: real (n) -> z: (n)");
  const BufferArgs doubles = described({{VALUE_TYPE_DOUBLE, {3}}});
  EXPECT_EQ(schema.outputSpecs({}, doubles).at(0).type, VALUE_TYPE_COMPLEX128);
  EXPECT_REFUSED(schema.sizesOf({}, doubles, described({{VALUE_TYPE_COMPLEX64, {3}}})),
                 "must be complex128 (3)");
}

TEST(Shapes, BoundsKeysAndTheRuleHoldForInputsToo) {
  const FunctionSchema schema =
      schemaOf<float>("", "x: (n), w: (k), pad: (p) -> y: (o); 2 <= n <= 8, k >= 1",
                      [](const FuncConfig&, NamedSizes& sizes) {
                        sizes.set("o", sizes["n"] - sizes["k"] + 1);
                        sizes.set("p", 2 * sizes["k"]);
                      });
  const auto sizesOf = [&](size_t n, size_t k, size_t p, const FuncConfig& config = {}) {
    return schema.sizesOf(config, floats({{n}, {k}, {p}}), floats({{3}}));
  };
  EXPECT_EQ(sizesOf(4, 2, 4)["o"], 3);
  EXPECT_REFUSED(sizesOf(9, 7, 14), "input x", "n from 2 to 8");
  EXPECT_REFUSED(sizesOf(2, 0, 0), "input w", "k at least 1");
  EXPECT_REFUSED(sizesOf(4, 2, 5), "input pad is float32 (5), but must be float32 (4)");
  EXPECT_REFUSED(sizesOf(2, 5, 10), "make the size o -2");
  EXPECT_REFUSED(sizesOf(4, 2, 4, FuncConfig().set("n", 5)), "input x", "(5)");
}

TEST(Shapes, AStatementThatDoesNotReadIsRefusedWhereItStops) {
  for (const auto& [text, part] : std::vector<std::pair<std::string, std::string>>{
           {"a: (n)", "\"->\" at its end"},
           {"a (n) -> b: (n)", R"(":" in place of "(n) ->)"},
           {"a: (n m) -> b: (n)", "in place of \"m)"},
           {"a: (n, ...) -> b: (n)", "a name in place of \"..."},
           {"a: (n) -> b: (n + 1)", "in place of \"+ 1)"},
           {"a: float (n) -> b: (n)", "such as int32"},
           {"a: (n) -> b: (n); m >= 1", "one of its sizes"},
           {"a: (n) -> b: (n); 3 <= n <= 2", "no value for n"},
           {"a: (n) -> b: (n) c", "its end in place of \"c\""}}) {
    const std::string statement = text;
    const std::string expected = part;
    EXPECT_REFUSED(schemaOf<float>("", statement), expected);
  }
}

}  // namespace
}  // namespace paddle
