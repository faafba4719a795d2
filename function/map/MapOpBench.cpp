// Fused statements, and whole iterations of conjugate gradients. On the CPU, the statements take an
// eighth of the GPU's rows.
#include <optional>

#include "paddle/math/CudaGraph.h"
#include "paddle/testing/bench/BenchFloor.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

constexpr ValueType kDouble = VALUE_TYPE_DOUBLE;

BoundCall mapOn(Place place, const char* text, const std::vector<AnyArray>& inputs,
                const std::vector<AnyArray>& outputs) {
  return {place.isGpu() ? "Map-GPU" : "Map-CPU", FuncConfig().set("expr", text), inputs, outputs};
}

struct Statements {
  const char* text;
  /// The inputs, and then the outputs.
  std::vector<OutputSpec> arguments;
  ptrdiff_t inputs;
};

Statements statementsOf(const std::string& name, size_t cut) {
  if (name == "update") {
    const OutputSpec scalar{kDouble, TensorShape::scalar()};
    const OutputSpec read{kDouble, {(size_t{1} << 26) / cut}};
    const OutputSpec changed{kDouble, read.shape, true};
    return {"x += a * p; r -= a * q; rr = sum(r * r)",
            {scalar, read, read, changed, changed, scalar},
            3};
  }
  if (name == "field") {
    return {"w *= exp(0.1j * f)",
            {{kDouble, {4096 / cut, 512, 1}}, {VALUE_TYPE_COMPLEX128, {4096 / cut, 512, 32}, true}},
            1};
  }
  const OutputSpec matrix{VALUE_TYPE_FLOAT, {16384 / cut, 8192}};
  if (name == "squares_axis0") return {"sum(m * m, axis=0)", {matrix, {matrix.type, {8192}}}, 1};
  return {"sum(m * m, axis=1)", {matrix, {matrix.type, {16384 / cut}}}, 1};
}

// The GPU's first call is checked against the CPU's, and the CPU's against the reference.
Measurement timeStatements(const std::string& name, Place place) {
  const auto [text, arguments, inputs] = statementsOf(name, place.isGpu() ? 1 : 8);
  std::vector<AnyArray> own;
  std::vector<AnyArray> copies;
  size_t bytes = 0;
  for (const OutputSpec& argument : arguments) {
    const Array array(argument.type, argument.shape, place);
    fillRepeating(array, own.size());
    own.emplace_back(array);
    copies.emplace_back(array.to(Place::cpu()));
    bytes += array.bytes() * (argument.isRead ? 2 : 1);
  }
  const BoundCall call =
      mapOn(place, text, {own.begin(), own.begin() + inputs}, {own.begin() + inputs, own.end()});
  call();
  BoundCall(place.isGpu() ? "Map-CPU" : "Map-REF", FuncConfig().set("expr", text),
            {copies.begin(), copies.begin() + inputs},
            std::vector(copies.begin() + inputs, copies.end()))();
  for (size_t i = inputs; i < own.size(); ++i)
    requireAgreement(valuesOf(copies[i]), valuesOf(own[i]), Tolerance::of(arguments[i].type));
  return {medianSeconds(place.type, 21, {call})[0], {roofline(place.type, bytes)}};
}

// The seven-point Laplacian on a cube of points.
SparseArray laplacian(int side) {
  const int points = side * side * side;
  const SparseArray matrix(kDouble, points, points, 7 * points - 6 * side * side, FLOAT_VALUE,
                           SPARSE_CSR);
  int* const cols = matrix.cols();
  auto* const values = matrix.values().data<double>();
  int entries = 0;
  for (int row = 0; row < points; ++row) {
    for (const int step : {-side * side, -side, -1, 0, 1, side, side * side}) {
      if (step != 0 && row / std::abs(step) % side == (step < 0 ? 0 : side - 1)) continue;
      cols[entries] = row + step;
      values[entries++] = step == 0 ? 6 : -1;
    }
    matrix.rows()[row + 1] = entries;
  }
  return matrix;
}

// Ten iterations make a graph. The residual that they carry along must stay the true one.
Measurement timeIterations(int side, Place place) {
  constexpr int kTogether = 10;
  const SparseArray a = laplacian(side).to(place);
  const auto vector = [&] { return Array(kDouble, {a.shape()[0]}, place); };
  const auto scalar = [&] { return Array(kDouble, TensorShape::scalar(), place); };
  const Array b = vector(), x = vector(), r = vector(), p = vector(), q = vector();
  const Array alpha = scalar(), beta = scalar(), rr = scalar();
  fillRepeating(b, 1);
  mapOn(place, "x = 0; r = b; p = b; rr = sum(b * b)", {b}, {x, r, p, rr})();
  const double start = rr.toVector<double>()[0];
  const BoundCall product(place.isGpu() ? "MulOp-GPU" : "MulOp-CPU", {}, {a, p}, q);
  const BoundCall step = mapOn(
      place,
      "alpha = rr / sum(p * q); r -= alpha * q; _next = sum(r * r); beta = _next / rr; rr = _next",
      {p, q}, {alpha, r, beta, rr});
  const BoundCall turn = mapOn(place, "x += alpha * p; p = r + beta * p", {alpha, r, beta}, {x, p});
  const auto iterate = [&] {
    for (int i = 0; i < kTogether; ++i) {
      product();
      step();
      turn();
    }
  };
  const auto multiply = [&] {
    for (int i = 0; i < kTogether; ++i) product();
  };
  iterate();
  const auto secondsOfOne = [&](const std::function<void()>& calls) {
    std::optional<CudaGraph> graph;
    if (place.isGpu()) graph.emplace(calls);
    return medianSeconds(place.type, 9, {[&] { graph ? graph->launch() : calls(); }})[0] /
           kTogether;
  };
  const double seconds = secondsOfOne(iterate);
  const double productSeconds = secondsOfOne(multiply);

  BoundCall(place.isGpu() ? "MulOp-GPU" : "MulOp-CPU", {}, {a, x}, q)();
  mapOn(place, "q += r", {r}, {q})();
  requireAgreement(b, q, {1e-9, 1e-9, 1e-9});
  if (!(rr.toVector<double>()[0] < start / 10)) throw Exception("the residual did not fall");
  return {
      seconds,
      {{"product_ms", 1e3 * productSeconds}, roofline(place.type, 12 * a.nnz() + 92 * x.size())}};
}

bool addRows() {
  for (const std::string name : {"update", "field", "squares_axis0", "squares_axis1"}) {
    addBenchmark("map/" + name, [=] { return timeStatements(name, Place::gpu()); });
    addBenchmark("cpu/map/" + name, [=] { return timeStatements(name, Place::cpu()); });
  }
  for (const int side : {16, 48, 200}) {
    const std::string name = "cg/" + std::to_string(side);
    addBenchmark(name, [=] { return timeIterations(side, Place::gpu()); });
    if (side < 200) addBenchmark("cpu/" + name, [=] { return timeIterations(side, Place::cpu()); });
  }
  return true;
}

[[maybe_unused]] const bool kRegistered = addRows();

}  // namespace
}  // namespace paddle
