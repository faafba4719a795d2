#include "paddle/function/product/plan/Schedule.h"

#include <fmt/format.h>

#include "paddle/function/product/plan/LibraryProduct.h"
#include "paddle/function/product/plan/Lowering.h"

namespace paddle::contract {
namespace {

// Alone, a step gains from a chain's code only as a batch of tiny products.
bool isTinyProduct(const Step& step) {
  return step.inputs.size() == 2 && step.sumMask() != 0 && step.volume(step.sumMask()) <= 32 &&
         step.leastSide() < 16;
}

bool fillsTiles(const Nest& nest, const Target& target) {
  return nest.inputs() == 2 && loopCount(nest.rows) >= target.tiledRows &&
         loopCount(nest.cols) >= 4 && loopCount(nest.sums) >= 4;
}

bool suitsStreaming(const Nest& nest) {
  const auto [fewer, more] = std::minmax({loopCount(nest.rows), loopCount(nest.cols)});
  return nest.inputs() == 2 && fewer > 1 && more <= kStreamedSide &&
         loopCount(nest.sums) >= kStreamedTerms && !nest.runsAlong(kLeft, nest.batch);
}

class Scheduler {
 public:
  Scheduler(Program program, const std::vector<void*>& addresses, const Target& target)
      : program_(std::move(program)), aliasing_(program_, addresses), target_(target) {}

  Schedule run() {
    lower(program_, aliasing_);
    for (size_t at = 0; at < program_.steps.size();) {
      auto found = findChain(program_, aliasing_, at, target_.fastBytes);
      if (found && (found->second > 1 || isTinyProduct(program_.steps[at]))) {
        tasks_.emplace_back(std::move(found->first));
        at += found->second;
      } else {
        addStep(program_.steps[at++]);
      }
    }
    Schedule schedule{program_.type, std::move(program_.buffers), std::move(tasks_)};
    placeIntermediates(schedule);
    return schedule;
  }

 private:
  void addStep(const Step& step) {
    Nest nest = nestOf(step, program_.buffers);
    if (step.leastSide() >= target_.librarySide) {
      const std::vector<Nest> parts =
          asLibraryProduct(nest, step.leastSide() >= target_.copiedLibrarySide, program_.buffers);
      for (const Nest& part : parts) addNest(part);
      if (!parts.empty()) return;
    }
    if (target_.streams && suitsStreaming(nest)) nest.kind = Nest::kStreamed;
    addNest(nest.kind == Nest::kStreamed || fillsTiles(nest, target_) ? nest : plain(nest));
  }

  void addNest(Nest nest) {
    if (nest.kind != Nest::kLibrary) {
      arrange(nest, program_.type);
      nest.splits = target_.splitsOf(nest, program_.type);
    }
    if (nest.splits == 1) {
      tasks_.emplace_back(std::move(nest));
      return;
    }
    const auto parts = static_cast<int>(program_.buffers.size());
    program_.buffers.push_back(intermediate({nest.splits, nest.outputs()}));
    Nest total = nest;
    total.buffers = {nest.buffers[kOut], parts, -1};
    total.conj = {};
    // The loops are ordered as for two parts, so that their kernel does not depend on the number.
    total.sums = {{2, {0, static_cast<int64_t>(nest.outputs())}}};
    total.splits = 1;
    makeCompact({&total.batch, &total.cols, &total.rows}, kLeft);
    total = plain(total);
    for (Loop& loop : total.rows) loop.strides[kRight] = 0;
    arrange(total, program_.type);
    total.sums[0].extent = nest.splits;

    nest.buffers[kOut] = parts;
    nest.scale = 1;
    nest.accumulate = false;
    makeCompact({&nest.batch, &nest.cols, &nest.rows}, kOut);
    tasks_.insert(tasks_.end(), {nest, total});
  }

  static void placeIntermediates(Schedule& schedule) {
    for (const Buffer& buffer : schedule.buffers)
      schedule.blocks.push_back(
          {buffer.argument < 0 ? buffer.size() * sizeOfValuType(schedule.type) : 0});
    for (size_t time = 0; time < schedule.tasks.size(); ++time) {
      const auto use = [&](int buffer) {
        if (buffer >= 0) schedule.blocks[buffer].useAt(time);
      };
      if (const auto* chain = std::get_if<Chain>(&schedule.tasks[time])) {
        for (const Step& step : chain->steps) {
          use(chain->slots[step.output.buffer].buffer);
          for (const Access& input : step.inputs) use(chain->slots[input.buffer].buffer);
        }
      } else {
        for (const int buffer : std::get<Nest>(schedule.tasks[time]).buffers) use(buffer);
      }
    }
    schedule.scratchBytes = placeBlocks(schedule.blocks, 256);
  }

  Program program_;
  Aliasing aliasing_;
  const Target& target_;
  std::vector<Task> tasks_;
};

}  // namespace

Schedule makeSchedule(Program program, const std::vector<void*>& addresses, const Target& target) {
  return Scheduler(std::move(program), addresses, target).run();
}

std::vector<void*> Schedule::locate(const std::vector<void*>& addresses,
                                    Workspace& workspace) const {
  char* scratch = scratchBytes > 0 ? workspace.take<char>(scratchBytes) : nullptr;
  std::vector<void*> data(buffers.size());
  for (size_t i = 0; i < data.size(); ++i)
    data[i] =
        buffers[i].argument >= 0 ? addresses[buffers[i].argument] : scratch + blocks[i].offset;
  return data;
}

std::string Schedule::toString() const {
  constexpr std::array<const char*, 4> kKinds = {"plain loops", "tiled product", "streamed product",
                                                 "BLAS product"};
  std::string text = fmt::format("{} tasks, {} bytes of scratch", tasks.size(), scratchBytes);
  for (const Task& task : tasks) {
    if (const auto* chain = std::get_if<Chain>(&task)) {
      text +=
          fmt::format("\n  fused: {} steps on each of {} items", chain->steps.size(), chain->items);
      continue;
    }
    const Nest& nest = std::get<Nest>(task);
    text += fmt::format("\n  {}: {} x {} x {} sums of {} terms, in {} parts", kKinds[nest.kind],
                        loopCount(nest.batch), loopCount(nest.rows), loopCount(nest.cols),
                        loopCount(nest.sums), nest.splits);
  }
  return text;
}

}  // namespace paddle::contract
