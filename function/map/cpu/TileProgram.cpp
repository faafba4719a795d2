#include "paddle/function/map/cpu/TileProgram.h"

#include <algorithm>

namespace paddle::map {
namespace {

class Writer {
 public:
  Writer(const Pass& pass, bool spreadsResults)
      : pass_(pass),
        count_(pass.code.size()),
        isResult_(count_),
        isFused_(count_),
        own_(count_),
        whole_(count_) {
    for (const Total& total : pass.totals) isResult_[total.value] = true;
    for (const Store& store : pass.stores) {
      for (const int part : store.parts) isResult_[part] = true;
    }
    spreads_ = spreadsResults ? isResult_ : std::vector<bool>(count_);
    std::vector<int> uses(count_);
    for (size_t at = 0; at < count_; ++at) {
      for (const int arg : pass.code[at].args) {
        spreads_[arg] = spreads_[arg] || pass.spans[arg] < pass.spans[at];
        isFused_[arg] = ++uses[arg] == 1 && takesProducts(at) &&
                        pass.code[arg].op == Op::kMultiply && !spreads_[arg] && !isResult_[arg];
      }
    }
  }

  TileProgram program() && {
    for (size_t at = 0; at < count_; ++at) {
      if (pass_.spans[at] == Span::kNothing && !isFused_[at]) addSteps(at);
    }
    program_.once = program_.steps.size();
    for (size_t at = 0; at < count_; ++at) {
      if (pass_.spans[at] != Span::kNothing && !isFused_[at]) addSteps(at);
    }
    for (size_t at = 0; at < count_; ++at)
      program_.wholeSteps.push_back(isResult_[at] ? whole_[at] : -1);
    const std::vector<size_t> lastUses = findLastUses();
    assignRegisters(lastUses);
    for (const Store& store : pass_.stores) aimAt(store, lastUses);
    return std::move(program_);
  }

 private:
  bool takesProducts(size_t at) const {
    const Instruction& own = pass_.code[at];
    return (own.op == Op::kAdd || own.op == Op::kSubtract) && !isIntegerType(own.type);
  }

  Compute kernelOf(const Instruction& own) const {
    const ValueType from = pass_.code[own.args.back()].type;
    if (own.op == Op::kCast || own.op == Op::kNarrow)
      return castKernel(own.op == Op::kCast ? own.type : own.narrow, from);
    const bool first = isFused_[own.args.front()];
    const bool second = isFused_[own.args.back()];
    return first || second ? productsKernel(own.op, from, first, second)
                           : computeKernel(own.op, from);
  }

  // One store may change the memory before another has copied it.
  bool mayView(size_t load) const {
    const auto copies = [&](const Store& store) {
      return store.parts[0] == static_cast<int>(load) ||
             store.parts.back() == static_cast<int>(load);
    };
    return pass_.code[load].narrow == pass_.code[load].type &&
           pass_.spans[load] == Span::kElements &&
           (pass_.stores.size() == 1 ||
            std::none_of(pass_.stores.begin(), pass_.stores.end(), copies));
  }

  void addSteps(size_t at) {
    const Instruction& instruction = pass_.code[at];
    Step step{pass_.spans[at]};
    std::vector<int> sources;
    for (const int arg : instruction.args) {
      for (const int own : isFused_[arg] ? pass_.code[arg].args : std::vector{arg})
        sources.push_back(pass_.spans[own] == step.span ? own_[own] : whole_[own]);
    }
    if (sources.empty()) {
      step.instruction = instruction;
      if (instruction.op == Op::kLoad) step.load = loadKernel(instruction.narrow);
      step.mayView = mayView(at);
    } else {
      step.compute = kernelOf(instruction);
      for (size_t i = 0; i < step.args.size(); ++i)
        step.args[i] = sources[std::min(i, sources.size() - 1)];
    }
    whole_[at] = own_[at] = static_cast<int>(program_.steps.size());
    program_.steps.push_back(step);
    if (step.span == Span::kElements || !spreads_[at]) return;
    Step spread{step.span};
    spread.args.fill(whole_[at]++);
    spread.load = loadKernel(instruction.type);
    program_.steps.push_back(spread);
  }

  static std::set<int> argsOf(const Step& step) {
    return step.instruction ? std::set<int>() : std::set<int>(step.args.begin(), step.args.end());
  }

  // A result, and what every tile needs, lasts beyond the last step.
  std::vector<size_t> findLastUses() const {
    const size_t end = program_.steps.size();
    std::vector<size_t> lastUses(end);
    for (size_t at = 0; at < end; ++at) {
      for (const int arg : argsOf(program_.steps[at]))
        lastUses[arg] = at >= program_.once && arg < static_cast<int>(program_.once) ? end : at;
    }
    for (const int step : program_.wholeSteps) {
      if (step >= 0) lastUses[step] = end;
    }
    return lastUses;
  }

  void assignRegisters(const std::vector<size_t>& lastUses) {
    std::vector<int> free;
    for (size_t at = 0; at < lastUses.size(); ++at) {
      Step& step = program_.steps[at];
      if (free.empty()) free.push_back(static_cast<int>(program_.registers++));
      step.home = free.back();
      free.pop_back();
      for (const int arg : argsOf(step)) {
        if (lastUses[arg] == at) free.push_back(program_.steps[arg].home);
      }
    }
  }

  // A step writes straight to its output if no later one needs what that held.
  void aimAt(const Store& store, const std::vector<size_t>& lastUses) {
    const Operand& operand = pass_.operands[store.operand];
    const size_t writer = whole_[store.parts[0]];
    if (program_.steps[writer].compute == nullptr ||
        operand.type != pass_.code[store.parts[0]].type)
      return;
    for (size_t at = 0; at < lastUses.size(); ++at) {
      const std::optional<Instruction>& own = program_.steps[at].instruction;
      if (own && own->op == Op::kLoad && pass_.operands[own->source].buffer == operand.buffer &&
          lastUses[at] > writer)
        return;
    }
    program_.steps[writer].target = store.operand;
  }

  const Pass& pass_;
  size_t count_;
  /// For each instruction: whether a store or a total takes it, whether a larger span does, and
  /// whether it is a product that only one sum takes, whose loop then computes it.
  std::vector<bool> isResult_, spreads_, isFused_;
  /// Its step, and the one that has it for a whole tile.
  std::vector<int> own_, whole_;
  TileProgram program_;
};

}  // namespace

TileProgram makeTileProgram(const Pass& pass, bool spreadsResults) {
  return Writer(pass, spreadsResults).program();
}

}  // namespace paddle::map
