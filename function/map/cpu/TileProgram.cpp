#include "paddle/function/map/cpu/TileProgram.h"

#include <algorithm>

namespace paddle::map {
namespace {

Step stepOf(const Pass& pass, size_t at) {
  const Instruction& instruction = pass.code[at];
  Step step{pass.spans[at]};
  if (!instruction.args.empty()) {
    step.compute = computeKernel(instruction, pass.code[instruction.args.back()].type);
    return step;
  }
  step.instruction = instruction;
  if (instruction.op != Op::kLoad) return step;
  step.load = loadKernel(instruction.narrow);
  // One store may change the memory before another has copied it.
  const auto copies = [&](const Store& store) {
    return std::count(store.parts.begin(), store.parts.end(), at) > 0;
  };
  step.mayView =
      instruction.narrow == instruction.type &&
      (pass.stores.size() == 1 || std::none_of(pass.stores.begin(), pass.stores.end(), copies));
  return step;
}

// A register is free again after its last use, unless every tile needs what it holds.
void assignRegisters(TileProgram& program) {
  const size_t count = program.steps.size();
  std::vector<size_t> lastUse(count);
  const auto argsOf = [](const Step& step) {
    return step.instruction ? std::set<int>() : std::set<int>(step.args.begin(), step.args.end());
  };
  for (size_t at = 0; at < count; ++at) {
    for (const int arg : argsOf(program.steps[at]))
      lastUse[arg] = at >= program.once && arg < static_cast<int>(program.once) ? count : at;
  }
  for (const int step : program.wholeSteps) {
    if (step >= 0) lastUse[step] = count;
  }
  std::vector<int> free;
  for (size_t at = 0; at < count; ++at) {
    Step& step = program.steps[at];
    if (free.empty()) free.push_back(static_cast<int>(program.registers++));
    step.home = free.back();
    free.pop_back();
    for (const int arg : argsOf(step)) {
      if (lastUse[arg] == at) free.push_back(program.steps[arg].home);
    }
  }
}

}  // namespace

TileProgram makeTileProgram(const Pass& pass) {
  const size_t count = pass.code.size();
  std::vector<bool> isResult(count);
  for (const Total& total : pass.totals) isResult[total.value] = true;
  for (const Store& store : pass.stores) {
    for (const int part : store.parts) isResult[part] = true;
  }
  std::vector<bool> spreads = isResult;
  for (size_t at = 0; at < count; ++at) {
    for (const int arg : pass.code[at].args)
      spreads[arg] = spreads[arg] || pass.spans[arg] < pass.spans[at];
  }

  TileProgram program;
  std::vector<int> own(count);
  std::vector<int> whole(count);
  const auto add = [&](const Step& step) {
    program.steps.push_back(step);
    return static_cast<int>(program.steps.size()) - 1;
  };
  for (const bool once : {true, false}) {
    for (size_t at = 0; at < count; ++at) {
      if ((pass.spans[at] == Span::kNothing) != once) continue;
      const Instruction& instruction = pass.code[at];
      Step step = stepOf(pass, at);
      for (size_t i = 0; i < step.args.size() && !instruction.args.empty(); ++i) {
        const int arg = instruction.args[std::min(i, instruction.args.size() - 1)];
        step.args[i] = pass.spans[arg] == step.span ? own[arg] : whole[arg];
      }
      whole[at] = own[at] = add(step);
      if (step.span == Span::kElements || !spreads[at]) continue;
      whole[at] =
          add({step.span, 0, {own[at], own[at], own[at]}, nullptr, loadKernel(instruction.type)});
    }
    if (once) program.once = program.steps.size();
  }
  for (size_t at = 0; at < count; ++at) program.wholeSteps.push_back(isResult[at] ? whole[at] : -1);
  assignRegisters(program);
  return program;
}

}  // namespace paddle::map
