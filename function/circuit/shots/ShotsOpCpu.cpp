// Each thread walks its own share of the shots, with a state of its own.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/shots/ShotsOp.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

// A tile then fits the second cache, and a state of twice that size is not worth cutting.
constexpr int kTileBits = 14;
constexpr size_t kStateBytes = size_t{2} << 30;

struct Progress {
  int parts;
  std::atomic<int> taken = 0;
  std::atomic<int> done = 0;
  std::atomic<bool> abandoned = false;
  std::exception_ptr cause;

  // Only the caller's thread has its listener.
  bool goesOn() {
    if (omp_get_thread_num() == 0 && !abandoned) {
      try {
        ProgressScope::report(done, parts, DEVICE_TYPE_CPU);
      } catch (...) {
        cause = std::current_exception();
        abandoned = true;
      }
    }
    return !abandoned;
  }
};

struct OneThread {
  static constexpr int kReadsAtOnce = 1;

  Progress& progress;
  std::array<int, 2> counters{};

  static constexpr int rank() { return 0; }
  static constexpr int size() { return 1; }
  static void sync() {}
  static double sum(double value) { return value; }
  static int least(int value) { return value; }
  void resetCounters() { counters = {}; }
  int next(int which) { return counters[which]++; }
  static void apply(const GateCall& call) { applyWithVectors(call, false); }
  static double weigh(const GateCall& call) { return applyWithVectors(call, true); }
  bool goesOn() const { return progress.goesOn(); }
};

}  // namespace

void ShotsOp::cpu(const ShotsProblem& problem, Workspace& workspace) {
  ShotProgram& own = *problem.own;
  const int qubits = own.program.qubits;
  if (!own.encoded)
    own.encoded.emplace(own.program, own.terms, qubits <= kTileBits + 1 ? qubits : kTileBits);
  const ShotTables tables = own.encoded->at(own.encoded->bytes().data());
  const auto fitting = static_cast<int>(kStateBytes / (sizeof(Amplitude) << qubits));
  const int threads = ops(problem) < 64 * kParallelWork
                          ? 1
                          : std::min({fitting, omp_get_max_threads(), problem.shots});
  // More parts even out the threads' work, and fewer share more of it.
  Progress progress{threads == 1 ? 1 : threads * std::clamp(problem.shots / threads / 256, 1, 4)};
  const ShotJob job = problem.jobOf(tables, threads, kStateBytes, workspace);
  std::fill_n(job.bits, problem.bits->size(), 0);
  std::fill_n(job.values, problem.values->size(), 0);
  std::vector<WorkerMemory> memories;
  memories.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    memories.push_back({workspace.take<Amplitude>(job.amplitudes()),
                        workspace.take<Amplitude>(bit(tables.tileBits)),
                        workspace.take<Amplitude>(job.copies * job.amplitudes()),
                        workspace.take<uint64_t>(job.memoryWords()),
                        workspace.take<double>(job.weightCount())});
  }
  std::vector<int32_t> failures(progress.parts);
#pragma omp parallel num_threads(threads) if (threads > 1)
  {
    OneThread crew{progress};
    const auto boundOf = [&](int64_t part) {
      return static_cast<int>(part * job.shots / progress.parts);
    };
    for (int part = 0; (part = progress.taken++) < progress.parts; ++progress.done) {
      failures[part] =
          ShotWalk(job, memories[omp_get_thread_num()], crew).run(boundOf(part), boundOf(part + 1));
    }
    while (omp_get_thread_num() == 0 && progress.done < progress.parts && progress.goesOn())
      std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  if (progress.cause) std::rethrow_exception(progress.cause);
  problem.deliver(job, &*std::max_element(failures.begin(), failures.end()));
}

}  // namespace paddle
