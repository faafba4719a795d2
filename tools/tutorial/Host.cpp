// Runs a product, a circuit and the host's own function, and fails if a result is wrong.
#include <cmath>
#include <iostream>

#include "paddle_like/paddle_like.h"

using namespace paddle;  // NOLINT(google-build-using-namespace)

int main() try {
  const Place place = gpuCount() > 0 ? Place::gpu() : Place::cpu();
  const Array a = Array::of<float>({2, 2}, {1, 2, 3, 4}).to(place);
  const auto run = [&](const std::string& type, const TensorShape& shape) {
    const Array result(VALUE_TYPE_FLOAT, shape, place);
    call(type, {a, a}, {result});
    return result.toVector<float>();
  };
  SimulatorOptions options;
  options.device = place.type;
  options.observables = "Z0 Z1";
  const double parity =
      Simulator(options).run(Circuit(2).add("h", {0}).add("cx", {0, 1})).expectations[0];

  const bool right = run("MulOp", {2, 2}) == std::vector<float>{7, 10, 15, 22} &&
                     run("RowDot", {2}) == std::vector<float>{5, 25} &&
                     std::abs(parity - 1) < 1e-12;
  std::cout << "The results on " << place.toString() << " are " << (right ? "right" : "wrong")
            << ".\n"
            << crossCheckSummary().toString() << '\n';
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
