// Solves A x = b by conjugate gradients, with A's diagonal as the preconditioner.
//
//   example_conjugate_gradients [--cpu] [MATRIX.mtx]
//
// A is the file's real, symmetric and positive definite matrix. Without a file it is the operator
// u - div grad u of finite elements on the unit cube, which is applied without a matrix.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <optional>

#include "paddle_like/paddle_like.h"

namespace {

using paddle::Array;
using paddle::call;
using paddle::FuncConfig;
using paddle::Place;

constexpr paddle::ValueType kReal = paddle::VALUE_TYPE_DOUBLE;

FuncConfig expr(const char* text) { return FuncConfig().set("expr", text); }

struct Operator {
  /// Sets its second vector to A times its first.
  std::function<void(const Array&, const Array&)> apply;
  Array diagonal;
};

Operator fromFile(const std::string& path, Place place) {
  const paddle::AnyArray read = paddle::readMatrixMarket(path);
  const auto* matrix = std::get_if<paddle::SparseArray>(&read);
  if (matrix == nullptr || matrix->valueType() != kReal || matrix->shape()[0] != matrix->shape()[1])
    throw paddle::Exception(path + " is not a real, square matrix in coordinate form");
  std::vector<double> diagonal(matrix->shape()[0]);
  for (int row = 0; row < static_cast<int>(diagonal.size()); ++row) {
    for (int at = matrix->rows()[row]; at < matrix->rows()[row + 1]; ++at) {
      if (matrix->cols()[at] == row) diagonal[row] = matrix->values().data<double>()[at];
    }
    if (!(diagonal[row] > 0)) throw paddle::Exception(path + " is not positive definite");
  }
  return {[a = matrix->to(place)](const Array& in, const Array& out) {
            call("MulOp", {a, in}, {out});
          },
          Array::of({diagonal.size()}, diagonal).to(place)};
}

// Quadratic elements on a grid of cubes, with 3 x 3 x 3 nodes and as many Gauss points in each.
Operator finiteElements(Place place) {
  constexpr int kCubes = 12;
  constexpr int kSide = 2 * kCubes + 1;
  constexpr size_t kElements = size_t{kCubes} * kCubes * kCubes;
  constexpr size_t kNodes = size_t{kSide} * kSide * kSide;

  // Term 0 of the operator takes a basis function's values along each axis, and term 1 + d its
  // slopes along axis d. So bases[d] is indexed by term, point and node.
  std::array<Array, 3> bases;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> basis;
    for (int term = 0; term < 4; ++term) {
      for (const double t : {-std::sqrt(0.6), 0.0, std::sqrt(0.6)}) {
        const std::array values = {t * (t - 1) / 2, 1 - t * t, t * (t + 1) / 2};
        const std::array slopes = {(2 * t - 1) * kCubes, -4 * t * kCubes, (2 * t + 1) * kCubes};
        for (const double value : term == 1 + axis ? slopes : values) basis.push_back(value);
      }
    }
    bases[axis] = Array::of({4, 3, 3}, basis).to(place);
  }
  const Array gauss = Array::of<double>({3}, {5 / 18.0, 8 / 18.0, 5 / 18.0}).to(place);
  const Array weights(kReal, {kElements, 3, 3, 3}, place);
  call("Map", {gauss.reshape({3, 1, 1}), gauss.reshape({3, 1}), gauss}, {weights},
       expr("w = a * b * c / n").set("numbers", "n=" + std::to_string(kElements)));

  // The mesh's node at each node of each element, and for each node of the mesh a list of those.
  std::vector<int> nodes(27 * kElements);
  std::vector<int> offsets(kNodes + 1);
  for (int at = 0; at < static_cast<int>(nodes.size()); ++at) {
    for (int cubes = 1, own = 1; own < 27; cubes *= kCubes, own *= 3)
      nodes[at] = nodes[at] * kSide + at / 27 / cubes % kCubes * 2 + at / own % 3;
    ++offsets[nodes[at] + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<int> uses(nodes.size());
  std::iota(uses.begin(), uses.end(), 0);
  std::stable_sort(uses.begin(), uses.end(), [&](int a, int b) { return nodes[a] < nodes[b]; });
  const auto placed = [&](const std::vector<int>& list) {
    return Array::of({list.size()}, list).to(place);
  };

  const Array local(kReal, weights.shape(), place);
  const Array result(kReal, weights.shape(), place);
  const auto assemble = [=, uses = placed(uses), offsets = placed(offsets)](const Array& out) {
    call("FlatIndexedSumGather", {result.reshape({result.size()}), uses, offsets}, {out});
  };
  const Array diagonal(kReal, {kNodes}, place);
  call("Contract", {bases[0], bases[0], bases[1], bases[1], bases[2], bases[2], weights}, {result},
       expr("tai,tai,tbj,tbj,tck,tck,eabc->eijk"));
  assemble(diagonal);
  return {[=, nodes = placed(nodes)](const Array& in, const Array& out) {
            call("FlatIndexedScatter", {in, nodes}, {local.reshape({local.size()})});
            call("Contract",
                 {bases[0], bases[1], bases[2], weights, bases[0], bases[1], bases[2], local},
                 {result}, expr("tal,tbm,tcn,eabc,tai,tbj,tck,eijk->elmn"));
            assemble(out);
          },
          diagonal};
}

// Every scalar stays on the device, so the host only looks after each ten iterations.
int solve(const Operator& a, const Array& b, const Array& x) {
  constexpr int kTogether = 10;
  constexpr int kMostIterations = 20000;
  const auto vector = [&] { return Array(kReal, b.shape(), b.place()); };
  const auto scalar = [&] { return Array(kReal, paddle::TensorShape::scalar(), b.place()); };
  const Array r = vector(), p = vector(), q = vector();
  const Array alpha = scalar(), beta = scalar(), rz = scalar();
  const Array& d = a.diagonal;
  call("Map", {b, d}, {x, r, p, rz}, expr("x = 0; r = b; p = r / d; rz = sum(r * p)"));
  const double goal = 1e-22 * rz.toVector<double>()[0];

  // Once the residual is exactly 0, a step must change nothing.
  const FuncConfig step = expr(R"(alpha = where(rz > 0, rz / sum(p * q), 0)
                                  r -= alpha * q
                                  _next = sum(r * r / d)
                                  beta = where(rz > 0, _next / rz, 0)
                                  rz = _next)");
  const FuncConfig turn = expr("x += alpha * p; p = r / d + beta * p");
  const auto iterate = [&] {
    for (int i = 0; i < kTogether; ++i) {
      a.apply(p, q);
      call("Map", {p, q, d}, {alpha, r, beta, rz}, step);
      call("Map", {alpha, r, d, beta}, {x, p}, turn);
    }
  };
  // The first calls compile kernels and take memory, which a graph cannot do.
  iterate();
  std::optional<paddle::CudaGraph> graph;
  if (b.place().isGpu()) graph.emplace(iterate);
  int iterations = kTogether;
  for (; rz.toVector<double>()[0] > goal && iterations < kMostIterations; iterations += kTogether)
    graph ? graph->launch() : iterate();
  return iterations;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool onCpu = argc > 1 && std::string(argv[1]) == "--cpu";
  const int file = onCpu ? 2 : 1;
  const Place place = onCpu || paddle::gpuCount() == 0 ? Place::cpu() : Place::gpu();
  const Operator a = argc > file ? fromFile(argv[file], place) : finiteElements(place);

  // The right-hand side is made from a known solution.
  const auto vector = [&] { return Array(kReal, a.diagonal.shape(), place); };
  const Array known = vector(), b = vector(), x = vector(), ax = vector();
  call("Random", {}, {known}, FuncConfig().set("distribution", "normal").set("seed", 1));
  a.apply(known, b);
  const int iterations = solve(a, b, x);

  a.apply(x, ax);
  const Array errors(kReal, {2}, place);
  call("Map", {ax, b, x, known}, {errors.slice(0, 0, 1), errors.slice(0, 1, 2)},
       expr("sqrt(sum(abs2(ax - b)) / sum(abs2(b))); max(abs(x - known))"));
  const std::vector<double> found = errors.toVector<double>();
  std::cout << x.size() << " unknowns on " << place.toString() << ", " << iterations
            << " iterations\n"
            << "relative residual: " << found[0] << "\nlargest error: " << found[1] << '\n';
  if (found[0] < 1e-8) return 0;
  std::cerr << "it did not converge; is the matrix symmetric and positive definite?\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
