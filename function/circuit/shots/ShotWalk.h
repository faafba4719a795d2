// One worker's walk through a tree of histories, for a CPU's thread and for a GPU's block.
//
// The worker has one state, which stands for a group of shots that have so far drawn alike. Where
// they differ, the smaller part goes on, and the larger waits on a stack with a copy of the state.
// So the stack is at most log2(shots) deep. A part for whose copy there is no room starts again
// from the beginning, and its streams lead it to the same place.
//
// All threads of a `Crew` take the same steps. It has:
//   rank(), size(), sync()
//   sum(double), least(int)   over the crew, with a sync() on both sides
//   resetCounters(), next(which)   two counters from 0 that the threads share
//   apply(GateCall), weigh(GateCall)   each ends with a sync()
//   goesOn()   false to abandon the work
//   kReadsAtOnce   how many amplitudes a thread should ask memory for at a time
#pragma once

#include "paddle/function/circuit/shots/Draws.h"
#include "paddle/function/circuit/shots/WorkerState.h"

namespace paddle {

template <class Crew>
class ShotWalk {
 public:
  PADDLE_HOST_DEVICE ShotWalk(const ShotJob& job, const WorkerMemory& own, Crew& crew)
      : job_(job), t_(job.tables), own_(own), crew_(crew), state_(job, own, crew) {}

  /// Returns 0, or 1 plus the number of the message that a shot failed with.
  PADDLE_HOST_DEVICE int run(int begin, int end) {
    for (int shot = begin + crew_.rank(); shot < end; shot += crew_.size()) {
      job_.streams[shot] = streamOf(job_.seed, job_.firstShot + shot);
      job_.order[shot] = shot;
    }
    stack_[0] = {begin, end};
    depth_ = begin < end ? 1 : 0;
    for (bool fresh = true; depth_ > 0 && crew_.goesOn(); fresh = false) {
      resume(fresh);
      while (at_.instruction < t_.instructionCount) {
        if (const int failure = step(t_.instructions[at_.instruction])) return failure;
      }
      finish();
    }
    return 0;
  }

 private:
  /// A group, as a range of `order`, and how far it has come.
  struct Place {
    int begin = 0;
    int end = 0;
    int instruction = 0;
    /// Within a pass, the steps and the sites that are done.
    int step = 0;
    int site = 0;
    int turns = 0;
    uint64_t draws = 0;
    /// Of its copy of the state, while it waits.
    Support support;
  };

  template <class T>
  PADDLE_HOST_DEVICE void copy(T* to, const T* from, size_t count) {
    for (size_t at = crew_.rank(); at < count; at += crew_.size()) to[at] = from[at];
  }

  PADDLE_HOST_DEVICE void resume(bool fresh) {
    at_ = stack_[--depth_];
    if (!fresh && depth_ < job_.copies) {
      state_.restore(depth_, at_.support);
      copy(own_.memory, own_.memory + size_t{1} * (depth_ + 1) * t_.words, t_.words);
    } else {
      at_ = {at_.begin, at_.end};
      state_.setToZeros();
      copy(own_.memory, t_.memory, t_.words);
    }
    crew_.sync();
  }

  PADDLE_HOST_DEVICE void leaveWaiting(int begin, int end) {
    if (depth_ < job_.copies) {
      at_.support = state_.save(depth_);
      copy(own_.memory + size_t{1} * (depth_ + 1) * t_.words, own_.memory, t_.words);
    }
    Place& waiting = stack_[depth_++] = at_;
    waiting.begin = begin;
    waiting.end = end;
    crew_.sync();
  }

  PADDLE_HOST_DEVICE double drawOf(int member, uint64_t number) const {
    return drawFrom(job_.streams[job_.order[member]], number);
  }

  // Narrows the group to shots that draw one outcome, and returns that.
  PADDLE_HOST_DEVICE int choose(const double* weights, int count) {
    while (true) {
      const auto outcomeOf = [&](int member) {
        return pickFrom(weights, count, drawOf(member, at_.draws));
      };
      if (at_.end - at_.begin == 1) return outcomeOf(at_.begin);
      int least = count;
      for (int member = at_.begin + crew_.rank(); member < at_.end; member += crew_.size()) {
        const int outcome = outcomeOf(member);
        least = outcome < least ? outcome : least;
      }
      least = crew_.least(least);
      crew_.resetCounters();
      double alike = 0;
      for (int member = at_.begin + crew_.rank(); member < at_.end; member += crew_.size()) {
        const bool isAlike = outcomeOf(member) == least;
        job_.spare[isAlike ? at_.begin + crew_.next(0) : at_.end - 1 - crew_.next(1)] =
            job_.order[member];
        alike += isAlike ? 1 : 0;
      }
      const int middle = at_.begin + static_cast<int>(crew_.sum(alike));
      if (middle == at_.end) return least;
      copy(job_.order + at_.begin, job_.spare + at_.begin, at_.end - at_.begin);
      if (middle - at_.begin <= at_.end - middle) {
        leaveWaiting(middle, at_.end);
        at_.end = middle;
        return least;
      }
      leaveWaiting(at_.begin, middle);
      at_.begin = middle;
    }
  }

  PADDLE_HOST_DEVICE uint64_t evaluate(int first, int end, const uint64_t* memory) const {
    return evaluateNarrow(t_.formulas + first, t_.formulas + end, memory);
  }

  PADDLE_HOST_DEVICE void assign(const ShotInstruction& now, uint64_t* memory) const {
    const uint64_t offset = evaluate(now.formula, now.middle, memory);
    const size_t size = t_.formulas[now.end - 1].size;
    if (liesWithin(offset, size, now.span))
      writeBits(memory, now.operand + offset, size, evaluate(now.middle, now.end, memory));
  }

  PADDLE_HOST_DEVICE const double* rowOf(const ShotInstruction& now, const uint64_t* memory) const {
    size_t value = 0;
    for (int j = 0; j < now.count; ++j)
      value |= readBits(memory, t_.formulas[now.formula + j].value, 1) << j;
    return t_.reals + now.target + (value << now.count);
  }

  PADDLE_HOST_DEVICE void record(const ShotInstruction& now, int value, uint64_t* memory) const {
    for (int j = 0; j < now.count; ++j)
      writeBits(memory, t_.formulas[now.formula + j].value, 1, value >> j);
  }

  // One thread writes the memory, when no other reads it.
  template <class Write>
  PADDLE_HOST_DEVICE void alone(const Write& write) {
    crew_.sync();
    if (crew_.rank() == 0) write();
    crew_.sync();
  }

  PADDLE_HOST_DEVICE int step(const ShotInstruction& now) {
    int next = at_.instruction + 1;
    if (now.kind == Instruction::kGates) {
      runPass(t_.passes[now.operand]);
    } else if (now.kind == Instruction::kAssign) {
      alone([&] { assign(now, own_.memory); });
    } else if (now.kind == Instruction::kMisread) {
      const int value = choose(rowOf(now, own_.memory), 1 << now.count);
      alone([&] { record(now, value, own_.memory); });
      ++at_.draws;
    } else if (now.kind == Instruction::kFail ||
               (now.kind == Instruction::kLoop && ++at_.turns > Instruction::kMaxTurns)) {
      return now.operand + 1;
    } else if (now.kind != Instruction::kJumpUnless ||
               evaluate(now.formula, now.end, own_.memory) == 0) {
      next = now.target;
    }
    at_.instruction = next;
    return 0;
  }

  // The first site from here on at which some shot may not take the first operator.
  PADDLE_HOST_DEVICE int nextStop(const ShotPass& pass) {
    const int first = pass.firstSite + at_.site;
    if (first == pass.endSite || t_.sites[first].sure == 0) return first;
    const int members = at_.end - at_.begin;
    // Threads that the members leave over take further sites.
    const int across = members < crew_.size() ? members : crew_.size();
    const int down = crew_.size() / across;
    int stop = pass.endSite;
    for (int site = crew_.rank() < across * down ? first + crew_.rank() / across : stop;
         site < stop; site += down) {
      const double sure = t_.sites[site].sure;
      for (int member = at_.begin + crew_.rank() % across; member < at_.end; member += across) {
        if (drawOf(member, at_.draws + (site - first)) < sure) continue;
        stop = site;
        break;
      }
    }
    return crew_.least(stop);
  }

  PADDLE_HOST_DEVICE void runPass(const ShotPass& pass) {
    const int firstStep = t_.blocks[pass.firstBlock].firstStep;
    while (true) {
      const int stop = nextStop(pass);
      const bool isLast = stop == pass.endSite;
      const int endStep = isLast ? t_.blocks[pass.endBlock - 1].endStep : t_.sites[stop].step;
      if (firstStep + at_.step < endStep) runSteps(pass, firstStep + at_.step, endStep);
      at_.draws += stop - pass.firstSite - at_.site;
      at_.step = isLast ? 0 : endStep - firstStep;
      at_.site = isLast ? 0 : stop - pass.firstSite;
      if (isLast) return;
      const ShotSite& site = t_.sites[stop];
      site.operators == 0 ? measure(site) : runChannel(site);
      ++at_.draws;
      ++at_.step;
      ++at_.site;
    }
  }

  PADDLE_HOST_DEVICE void measure(const ShotSite& site) {
    const int qubit = site.first.targets[0];
    double weights[2];
    state_.weigh(qubit, weights);
    const int outcome = choose(weights, 2);
    state_.collapse(qubit, outcome == 1, weights[outcome]);
    if (site.clbit >= 0) {
      alone([&] { writeBits(own_.memory, site.clbit, 1, site.inverted ? 1 - outcome : outcome); });
    } else if (outcome == 1) {
      state_.flip(qubit);
    }
  }

  PADDLE_HOST_DEVICE void runChannel(const ShotSite& site) {
    Amplitude* const amplitudes = state_.settled();
    const auto callOf = [&](int which, double scale) {
      return GateCall{amplitudes, t_.qubits, site.first,
                      t_.numbers + site.first.matrix + (which << 2 * site.first.count), scale};
    };
    for (int which = 0; which < site.operators && site.probabilities < 0; ++which) {
      const double weight = crew_.weigh(callOf(which, 1));
      if (crew_.rank() == 0) own_.weights[which] = weight;
    }
    crew_.sync();
    const double* weights = site.probabilities < 0 ? own_.weights : t_.reals + site.probabilities;
    const int outcome = choose(weights, site.operators);
    crew_.apply(callOf(outcome, 1 / sqrt(weights[outcome])));
  }

  PADDLE_HOST_DEVICE void runSteps(const ShotPass& pass, int first, int end) {
    int firstBlock = pass.firstBlock;
    for (int last = pass.endBlock - 1; firstBlock < last;) {
      const int middle = (firstBlock + last) / 2;
      if (t_.blocks[middle].endStep <= first) {
        firstBlock = middle + 1;
      } else {
        last = middle;
      }
    }
    state_.forEachTile(pass.tile, [&](Amplitude* amplitudes, uint32_t base) {
      for (int step = first, block = firstBlock; step < end;) {
        const ShotBlock& own = t_.blocks[block];
        const bool isFused = step == own.firstStep && own.endStep <= end;
        const ShotGate gate = isFused ? own.product : t_.steps[step];
        step = isFused ? own.endStep : step + 1;
        if (step == own.endStep) ++block;
        if (gate.count < 0 || (base & gate.outerControls) != gate.outerControls) continue;
        crew_.apply({amplitudes, t_.tileBits, gate, t_.numbers + gate.matrix, 1});
      }
    });
  }

  PADDLE_HOST_DEVICE void finish() {
    const double norm = t_.finalCount + t_.observableCount > 0 ? state_.sumRuns() : 1;
    for (int observable = 0, term = 0; observable < t_.observableCount; ++observable) {
      double value = 0;
      for (; term < t_.termCount && t_.terms[term].observable == size_t{1} * observable; ++term)
        value += state_.valueOf(t_.terms[term]);
      for (int member = at_.begin + crew_.rank(); member < at_.end; member += crew_.size()) {
        job_.values[size_t{1} * job_.order[member] * t_.observableCount + observable] =
            value / norm;
      }
    }
    for (int member = at_.begin + crew_.rank(); member < at_.end; member += crew_.size()) {
      uint64_t* memory = job_.bits + size_t{1} * job_.order[member] * t_.words;
      for (int word = 0; word < t_.words; ++word) memory[word] = own_.memory[word];
      uint64_t draws = at_.draws;
      const size_t index = t_.finalCount > 0 ? state_.sample(drawOf(member, draws++)) : 0;
      for (int at = 0; at < t_.finalCount; ++at) {
        const ShotInstruction& now = t_.instructions[t_.instructionCount + at];
        if (now.kind == Instruction::kMeasure) {
          writeBits(memory, now.operand, 1, (index >> now.target) ^ now.count);
        } else if (now.kind == Instruction::kAssign) {
          assign(now, memory);
        } else {
          record(now, pickFrom(rowOf(now, memory), 1 << now.count, drawOf(member, draws++)),
                 memory);
        }
      }
    }
    crew_.sync();
  }

  const ShotJob& job_;
  const ShotTables& t_;
  const WorkerMemory own_;
  Crew& crew_;
  WorkerState<Crew> state_;
  Place at_;
  Place stack_[ShotJob::kMaxDepth];
  int depth_ = 0;
};

}  // namespace paddle
