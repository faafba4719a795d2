// The benchmark runner, over Google Benchmark. Each benchmark times warm calls on the wall clock,
// and reports a median.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "paddle/function/Function.h"

namespace paddle {

/// What a benchmark found.
struct Measurement {
  double seconds = 0;                      ///< The time of one call.
  std::map<std::string, double> counters;  ///< Further figures, such as a peer's time.
};

/// Registers a benchmark. One whose name does not start with "cpu/" needs a GPU. If `measure`
/// throws, as it should for a wrong result, the program fails.
void addBenchmark(const std::string& name, const std::function<Measurement()>& measure);

/// Registers one for each twin and type of each function that the host has registered. `sizes` is
/// such as "batch=8,n=1024", and those that it leaves out are large. A function without a statement
/// of shapes is timed on its cases.
void addHostBenchmarks(const std::string& sizes = "");

/// Runs the benchmarks that the flags select, and returns the exit status.
int runBenchmarks(int argc, char** argv);

/// The median seconds of each action, until the device has finished it. After a round of warming
/// up they take turns, so that a drifting clock speed is fair to all.
std::vector<double> medianSeconds(DeviceType device, int rounds,
                                  const std::vector<std::function<void()>>& actions);

/// Fills a contiguous array with a random block of prime length, again and again, which is quicker
/// than drawing gigabytes.
void fillRepeating(const Array& array, uint64_t seed);

/// Throws if the two differ.
void requireAgreement(const Array& expected, const Array& actual, const Tolerance& tolerance);

/// A function together with its arguments.
class BoundCall {
 public:
  /// Creates and configures the function, and shares the arrays.
  ///@{
  BoundCall(const std::string& name, const FuncConfig& config, const std::vector<AnyArray>& inputs,
            const AnyArray& output)
      : BoundCall(name, config, inputs, std::vector{output}) {}
  BoundCall(const std::string& name, const FuncConfig& config, const std::vector<AnyArray>& inputs,
            const std::vector<AnyArray>& outputs);
  ///@}
  /// Makes the call.
  void operator()() const { function_->calc(inputs_, outputs_); }
  /// Its floating-point operations.
  size_t ops() const { return function_->ops(inputs_, outputs_); }

 private:
  std::shared_ptr<FunctionBase> function_;
  BufferArgs inputs_;
  BufferArgs outputs_;
};

}  // namespace paddle
