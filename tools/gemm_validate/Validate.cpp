#include "paddle/tools/gemm_validate/Validate.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "paddle/function/Function.h"
#include "paddle/math/base/Machine.h"
#include "paddle/tools/gemm_validate/Options.h"

namespace paddle {
namespace {

struct Product {
  Product(const GemmOptions& options, uint64_t seed) : quantized(options.type == VALUE_TYPE_BYTE) {
    Random random(seed);
    const auto matrices = [&](size_t rows, size_t cols) {
      return random.array(options.type, {static_cast<size_t>(options.batch), rows, cols},
                          quantized ? 0 : -1, quantized ? 256 : 1);
    };
    inputs = {matrices(options.m, options.k), matrices(options.k, options.n)};
    start = matrices(options.m, options.n);
    if (!quantized) {
      config.set("scaleAB", options.alpha).set("scaleT", options.beta);
      return;
    }
    if (options.bias)
      inputs.push_back(
          random.array(VALUE_TYPE_INT32, {static_cast<size_t>(options.n)}, -6000, 6001));
    for (size_t i = 0; i < 3; ++i) {
      const std::string name(1, "abc"[i]);
      config.set(name + "ZeroPoint", (i < 2 ? -1 : 1) * int64_t{options.offsets.at(i)})
          .set(name + "Scale", options.scales.at(i));
    }
  }

  // Returns the first call's result, and appends the seconds of `timed` further calls.
  std::vector<double> run(const std::string& name, int timed, std::vector<double>& seconds) const {
    const Place place = Place::current(deviceOfFunction(name));
    const auto function = FunctionBase::funcRegistrar_.createByType(name);
    function->init(config);
    BufferArgs placed;
    for (const Array& input : inputs) placed.addArg(input.to(place));
    const BufferArgs outputs = argsOf({start.to(place)});
    function->calc(placed, outputs);
    std::vector<double> result = outputs[0].array().convert(VALUE_TYPE_DOUBLE).toVector<double>();
    for (int i = 0; i < timed; ++i) {
      outputs[0].array().copyFrom(start);
      const auto begin = std::chrono::steady_clock::now();
      function->calc(placed, outputs);
      if (place.isGpu()) Stream().synchronize();
      seconds.push_back(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count());
    }
    return result;
  }

  bool quantized;
  FuncConfig config;
  std::vector<Array> inputs;
  Array start;
};

// Arm's tolerances.
bool matches(ValueType type, double actual, double expected) {
  const double difference = std::abs(actual - expected);
  if (!std::isfinite(difference) || type == VALUE_TYPE_BYTE) return difference == 0;
  if (type == VALUE_TYPE_FLOAT16) return difference <= std::max(0.2 * std::abs(expected), 0.01);
  return difference <= (expected == 0 ? 0.01 : std::max(1e-3 * std::abs(expected), 1e-4));
}

bool compare(const GemmOptions& options, const std::vector<double>& actual,
             const std::vector<double>& expected, std::ostream& out) {
  size_t mismatches = 0;
  size_t worst = 0;
  const auto badness = [&](size_t at) {
    const double difference = std::abs(actual[at] - expected[at]);
    return std::pair(!matches(options.type, actual[at], expected[at]),
                     std::isnan(difference) ? INFINITY : difference);
  };
  for (size_t at = 0; at < actual.size(); ++at) {
    mismatches += badness(at).first ? 1 : 0;
    if (badness(at) > badness(worst)) worst = at;
  }
  const size_t allowed = options.type == VALUE_TYPE_FLOAT16 ? actual.size() / 50 : 0;
  out << fmt::format(
      "Worst element : [{}][{}][{}] is {}, and the reference {}\nMismatches : {} of {}, with {} "
      "allowed\n",
      worst / options.n / options.m, worst / options.n % options.m, worst % options.n,
      actual[worst], expected[worst], mismatches, actual.size(), allowed);
  return mismatches <= allowed;
}

int run(const GemmOptions& options, std::ostream& out, const std::string& replacement) {
  const uint64_t seed = options.seed.value_or(std::random_device()());
  const Product product(options, seed);
  const std::string type = product.quantized ? "QuantizedMulOp" : "MulOp";
  const bool onGpu = options.device == "gpu" || (options.device == "auto" && gpuCount() > 0);
  const std::string name = !replacement.empty() ? replacement : type + (onGpu ? "-GPU" : "-CPU");
  out << options.parameterBlock() << fmt::format("Seed : {}\nFunction : {}\n", seed, name);

  std::vector<double> seconds;
  const std::vector<double> actual = product.run(name, options.iterations, seconds);
  std::sort(seconds.begin(), seconds.end());
  const double median = seconds[seconds.size() / 2];
  const auto count = static_cast<double>(actual.size());
  out << fmt::format("Time : {:.4g} ms\nRate : {:.4g} GOP/s\n", 1e3 * median,
                     2e-9 * count * options.k / median);
  if (product.quantized) {
    const auto saturated = std::count_if(actual.begin(), actual.end(),
                                         [](double byte) { return byte == 0 || byte == 255; });
    out << fmt::format("Saturated : {:.2f}%\n", 100 * static_cast<double>(saturated) / count);
  }
  const bool passed =
      !options.validate || compare(options, actual, product.run(type + "-REF", 0, seconds), out);
  out << "Result : "
      << (!options.validate ? "not validated"
          : passed          ? "PASSED"
                            : "FAILED")
      << '\n';
  return passed ? 0 : 1;
}

}  // namespace

int validateGemm(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& errors,
                 const std::string& function) {
  try {
    const GemmOptions options(arguments);
    if (!options.help) return run(options, out, function);
    out << GemmOptions::usage();
    return 0;
  } catch (const std::exception& error) {
    errors << "gemm_validate: " << error.what() << '\n';
    return 2;
  }
}

}  // namespace paddle
