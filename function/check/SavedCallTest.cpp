#include "paddle/function/check/SavedCall.h"

#include <cmath>

#include "paddle/function/circuit/Circuit.h"
#include "paddle/math/io/Npy.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class SavedCall : public FolderTest {
 protected:
  CallRecord reloaded(const FuncConfig& config, const BufferArgs& inputs,
                      const BufferArgs& outputs) const {
    return loadCall(saveCall(recordCall("../Odd name-CPU", config, inputs, outputs), path("")));
  }

  // A call of format 1: out += x, reversed, where both lie in one block.
  std::string writeFormatOne(const std::string& from = "", const std::string& to = "") const {
    std::string text = R"({"format": 1, "function": "Contract-CPU",
      "config": {"expr": {"text": 0}, "scratch": {"list": true, "integers": []}},
      "blocks": [{"misalignment": 4, "staysOnHost": false}],
      "inputs": [{"type": "float32", "shape": [2], "sparse": null, "argType": "UNSPECIFIED", "transposed": false,
        "parts": [{"type": "float32", "shape": [2], "strides": [-1], "block": 0, "offset": 4}]}],
      "outputs": [{"type": "float32", "shape": [2], "sparse": null, "argType": "ADD_TO", "transposed": false,
        "parts": [{"type": "float32", "shape": [2], "strides": [1], "block": 0, "offset": 0}]}]})";
    write("call.json", text.replace(text.find(from), from.size(), to));
    write("key0.txt", "i->i");
    std::array<float, 2> numbers = {1, 10};
    writeNpy(path("block0.npy"), Array::view(numbers.data(), VALUE_TYPE_BYTE, {8}));
    return path("");
  }
};

TEST_F(SavedCall, KeepsStridesAlignmentAndAliasing) {
  const Array whole = Random(1).array(VALUE_TYPE_DOUBLE, {6, 7});
  const SparseArray matrix(VALUE_TYPE_FLOAT, 4, 5, 6, FLOAT_VALUE, SPARSE_CSC);
  Random(2).fill(matrix);
  BufferArgs inputs =
      argsOf({whole.slice(0, 1, 5, -2).transposed(), Array(VALUE_TYPE_BYTE, {0, 3})});
  inputs.addArg(SparseMatrixArg(matrix, UNSPECIFIED, true));
  const BufferArgs outputs = argsOf({whole.slice(1, 3, 4)}, ADD_TO);

  const LiveCall live(reloaded({}, inputs, outputs), DEVICE_TYPE_CPU);
  EXPECT_EQ(live.inputs.toString(), inputs.toString());
  EXPECT_EQ(live.inputs[0].array().strides(), (Strides{1, -14}));
  EXPECT_EQ(live.inputs[0].data<double>() - live.outputs[0].data<double>(), 25);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(live.outputs[0].data()) % 64, 24);
  EXPECT_EQ(live.outputs[0].getArgType(), ADD_TO);
  EXPECT_TRUE(live.inputs[2].isTransposed());
  TensorCheckEqual(inputs[0].array(), live.inputs[0].array());
  TensorCheckEqual(matrix.toDense(), live.inputs[2].sparse().sparseArray().toDense());
}

TEST_F(SavedCall, KeepsEveryKindOfKey) {
  Circuit circuit(3);
  const Angle theta = circuit.addParameter("theta");
  circuit.add("h", {0}).add("cry", {0, 2}, {1 / (theta - 3)}).add("rz", {1}, {0.1});
  circuit.add({{2, 0}, 2, EvolutionGate{{{0.1, 1, 3}, {-2, 2, 1}}, theta}});
  const std::string text("\xff\0\r\n", 4);
  const FuncConfig config = reloaded(FuncConfig()
                                         .set("flag", true)
                                         .set("seed", UINT64_MAX)
                                         .set("list", {-1, INT64_MAX})
                                         .set("third", 1.0F / 3)
                                         .set("scale", complex128(INFINITY, 5e-324))
                                         .set("text", text)
                                         .set("circuit", circuit),
                                     {}, {})
                                .config;
  EXPECT_TRUE(config.get<bool>("flag"));
  EXPECT_EQ(config.get<uint64_t>("seed"), UINT64_MAX);
  EXPECT_EQ(config.get<std::vector<int64_t>>("list"), (std::vector<int64_t>{-1, INT64_MAX}));
  EXPECT_EQ(config.get<float>("third"), 1.0F / 3);
  EXPECT_EQ(config.get<complex128>("scale"), complex128(INFINITY, 5e-324));
  EXPECT_EQ(config.get<std::string>("text"), text);
  const auto apply = [](const Circuit& gates) {
    Array state = Random(1).array(VALUE_TYPE_COMPLEX128, {8});
    makeFunction("ApplyCircuit-REF", FuncConfig().set("circuit", gates))
        ->calc(argsOf({Array::of<double>({1}, {0.7})}), argsOf({state}));
    return state;
  };
  TensorCheckEqual(apply(circuit), apply(config.get<Circuit>("circuit")));
}

TEST_F(SavedCall, OfFormatOneOpens) {
  const CallRecord call = loadCall(writeFormatOne());
  const LiveCall live(call, DEVICE_TYPE_CPU);
  makeFunction(call.function, call.config)->calc(live.inputs, live.outputs);
  EXPECT_EQ(live.outputs[0].array().toVector<float>(), (std::vector<float>{11, 11}));
}

TEST_F(SavedCall, IsRefusedIfDamaged) {
  EXPECT_REFUSED(loadCall(path("none")), "none/call.json");
  EXPECT_REFUSED(loadCall(writeFormatOne("\"format\": 1", "\"format\": 3")), "call.json",
                 "format is 3");
  EXPECT_REFUSED(loadCall(writeFormatOne("\"offset\": 4", "\"offset\": 3")),
                 "does not fit in block 0");
  EXPECT_REFUSED(loadCall(writeFormatOne("[1]", "[4611686018427387904]")),
                 "does not fit in block 0");
  EXPECT_REFUSED(loadCall(writeFormatOne("\"block\": 0", "\"block\": 1")), "no block 1");
  EXPECT_REFUSED(loadCall(writeFormatOne("float32", "float8")), "float8");
  EXPECT_REFUSED(loadCall(writeFormatOne("\"inputs\"", "\"in\"")), "inputs");
  EXPECT_REFUSED(loadCall(writeFormatOne("}]}]}", "")), "parse error");
}

}  // namespace
}  // namespace paddle
