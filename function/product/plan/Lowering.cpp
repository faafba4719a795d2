#include "paddle/function/product/plan/Lowering.h"

#include <algorithm>
#include <set>
#include <utility>

#include "paddle/function/product/plan/Order.h"
#include "paddle/math/base/Bits.h"

namespace paddle::contract {
namespace {

// Makes one index of two wherever every operand runs on evenly from one to the other, so that a
// batch of several dimensions is one batch. Each buffer must belong to one operand.
void joinIndices(Step& step, std::vector<Buffer>& buffers) {
  const std::vector<Access*> all = operandsOf(step);
  const auto join = [&](int outer, int inner) {
    const auto continues = [&](const Access* access) {
      const auto uses = [&](int index) {
        return std::count(access->indices.begin(), access->indices.end(), index);
      };
      const Strides& strides = buffers[access->buffer].strides;
      return uses(outer) == uses(inner) && uses(outer) <= 1 &&
             access->strideOf(outer, strides) ==
                 access->strideOf(inner, strides) * static_cast<int64_t>(step.extents[inner]);
    };
    if (step.extents[outer] < 2 || step.extents[inner] < 2) return;
    if (!std::all_of(all.begin(), all.end(), continues)) return;
    step.extents[inner] *= std::exchange(step.extents[outer], 1);
    for (Access* access : all) {
      for (size_t dim = 0; dim < access->indices.size(); ++dim) {
        int& index = access->indices[dim];
        if (index >= 0) buffers[access->buffer].dims[dim] = step.extents[index];
        if (index == outer) index = -1;
      }
    }
  };
  const auto count = static_cast<int>(step.extents.size());
  for (int outer = 0; outer < count; ++outer) {
    for (int inner = 0; inner < count; ++inner) {
      if (outer != inner) join(outer, inner);
    }
  }
}

void shareIdenticalBuffers(Program& program, const Aliasing& aliasing) {
  std::vector<int> first(program.buffers.size());
  std::vector<bool> written(program.buffers.size());
  for (int buffer = 0; buffer < static_cast<int>(first.size()); ++buffer) {
    while (first[buffer] < buffer && !aliasing.identical(first[buffer], buffer)) ++first[buffer];
  }
  for (Step& step : program.steps) {
    const bool kept = program.buffers[step.output.buffer].kept;
    for (Access* access : operandsOf(step)) access->buffer = first[access->buffer];
    written[step.output.buffer] = written[step.output.buffer] || kept;
  }
  for (size_t buffer = 0; buffer < first.size(); ++buffer)
    program.buffers[buffer].kept = written[buffer];
}

class StatementLowerer {
 public:
  StatementLowerer(Program& program, const Aliasing& aliasing, Step statement)
      : program_(program), aliasing_(aliasing), statement_(std::move(statement)) {}

  void run() {
    const uint64_t kept = statement_.output.mask();
    if (statement_.volume(kept) == 0) return;
    if (statement_.volume(statement_.sumMask()) == 0) return clearOutput();
    const auto first = static_cast<ptrdiff_t>(program_.steps.size());
    if (statement_.inputs.size() > 1) multiplyAllButTwo();
    hoistSmallSteps(first);

    const bool broadcastsSum = (kept & ~statement_.inputMask()) != 0 && statement_.sumMask() != 0;
    const bool readsOutput =
        std::any_of(statement_.inputs.begin(), statement_.inputs.end(), [&](const Access& input) {
          return aliasing_.overlap(input.buffer, statement_.output.buffer);
        });
    if (broadcastsSum || readsOutput) statement_.inputs = {compute(statement_.inputs, kept)};
    if (statement_.output.isDiagonal()) clearOutput();
    program_.steps.push_back(statement_);
  }

 private:
  void clearOutput() {
    if (statement_.accumulate) return;
    const int buffer = statement_.output.buffer;
    Step step = stepOverAll(buffer, program_.buffers[buffer].dims);
    step.scale = 0;
    program_.steps.push_back(step);
  }

  void multiplyAllButTwo() {
    std::vector<Access>& operands = statement_.inputs;
    for (Access& operand : operands) {
      uint64_t needed = statement_.output.mask();
      for (const Access& other : operands) needed |= &other == &operand ? 0 : other.mask();
      if ((operand.mask() & ~needed) != 0) operand = compute({operand}, needed);
    }
    const std::vector<Merge> merges = contractionOrder(statement_);
    for (size_t i = 0; i + 1 < merges.size(); ++i)
      operands.push_back(
          compute({operands[merges[i].left], operands[merges[i].right]}, merges[i].mask));
    operands = {operands[merges.back().left], operands[merges.back().right]};
  }

  // The result is laid out as a batch of matrix products would give it.
  Access compute(std::vector<Access> inputs, uint64_t kept) {
    if (statement_.volume(inputs[0].mask()) < statement_.volume(inputs.back().mask()))
      std::swap(inputs[0], inputs.back());
    Access result{static_cast<int>(program_.buffers.size())};
    std::vector<size_t> dims;
    const auto append = [&](const Access& source, uint64_t mask) {
      std::vector<int> indices = listBits(source.mask() & mask & kept & ~result.mask());
      const Strides& strides = program_.buffers[source.buffer].strides;
      std::stable_sort(indices.begin(), indices.end(), [&](int a, int b) {
        return std::abs(source.strideOf(a, strides)) > std::abs(source.strideOf(b, strides));
      });
      for (const int index : indices) {
        result.indices.push_back(index);
        dims.push_back(statement_.extents[index]);
      }
    };
    append(inputs[0], inputs.back().mask());
    for (const Access& input : inputs) append(input, kept);
    program_.buffers.push_back(intermediate(dims));
    program_.steps.push_back({statement_.extents, result, std::move(inputs)});
    return result;
  }

  // Steps that do not depend on the longest index go first, so that the others can fuse.
  void hoistSmallSteps(ptrdiff_t first) {
    const std::vector<size_t>& extents = statement_.extents;
    if (extents.empty()) return;
    const auto longest =
        static_cast<int>(std::max_element(extents.begin(), extents.end()) - extents.begin());
    std::set<int> dependent;
    for (auto step = program_.steps.begin() + first; step != program_.steps.end(); ++step) {
      for (const Access& input : step->inputs) {
        if (hasBit(input.mask(), longest) || dependent.count(input.buffer) > 0)
          dependent.insert(step->output.buffer);
      }
    }
    std::stable_partition(
        program_.steps.begin() + first, program_.steps.end(),
        [&](const Step& step) { return dependent.count(step.output.buffer) == 0; });
  }

  Program& program_;
  const Aliasing& aliasing_;
  Step statement_;
};

}  // namespace

void lower(Program& program, const Aliasing& aliasing) {
  if (program.steps.size() == 1) joinIndices(program.steps[0], program.buffers);
  shareIdenticalBuffers(program, aliasing);
  for (Step& statement : std::exchange(program.steps, {}))
    StatementLowerer(program, aliasing, std::move(statement)).run();
}

}  // namespace paddle::contract
