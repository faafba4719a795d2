#include "paddle/function/contract/Binding.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "paddle/math/base/Fail.h"

namespace paddle::contract {
namespace {

constexpr size_t kMaxIndices = 64;

// The arguments that a statement's terms stand for. Outputs count on from the inputs.
struct Wiring {
  std::vector<int> inputs;
  int output = 0;
};

// A name that an earlier statement assigned means that output. Each other term on the right takes
// the next input, or with `byName` each other name does. Returns how many inputs that takes.
size_t wire(const Notation& notation, bool byName, int firstOutput, std::vector<Wiring>& wirings) {
  std::map<std::string, int> assigned;
  std::map<std::string, int> read;
  int taken = 0;
  wirings.clear();
  for (const Statement& statement : notation.statements) {
    Wiring& wiring = wirings.emplace_back();
    for (const Term& term : statement.inputs) {
      const bool isOutput = assigned.count(term.name) > 0;
      if (!isOutput && (!byName || read.count(term.name) == 0)) read[term.name] = taken++;
      wiring.inputs.push_back((isOutput ? assigned : read)[term.name]);
    }
    const int next = firstOutput + static_cast<int>(assigned.size());
    wiring.output = assigned.emplace(statement.output.name, next).first->second;
  }
  return taken;
}

std::vector<Wiring> wiringsFor(const Notation& notation, size_t given) {
  std::vector<Wiring> wirings;
  const size_t terms = wire(notation, false, static_cast<int>(given), wirings);
  if (terms == given) return wirings;
  const size_t names = notation.statements.size() > 1
                           ? wire(notation, true, static_cast<int>(given), wirings)
                           : terms;
  if (names == given) return wirings;
  fail("expr has {} operands{}, but the call has {} inputs", terms,
       names < terms ? fmt::format(" with {} names", names) : "", given);
}

class Binder {
 public:
  Binder(const Notation& notation, const BufferArgs& inputs)
      : notation_(notation), inputs_(inputs.size()), wirings_(wiringsFor(notation, inputs_)) {
    program_.type = inputs[0].valueType();
    for (size_t i = 0; i < inputs_; ++i) addArgument(inputs[i]);
  }

  void addOutputs(const BufferArgs& outputs) {
    size_t assigned = 0;
    for (const Wiring& wiring : wirings_)
      assigned = std::max(assigned, wiring.output + 1 - inputs_);
    if (assigned != outputs.size())
      fail("expr assigns {} tensors, but the call has {} outputs", assigned, outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      addArgument(outputs[i]);
      adding_[program_.buffers.back().argument] = outputs[i].getArgType() == ADD_TO;
    }
  }

  // Outputs that were not added get the shapes that fit.
  Program run() {
    for (size_t i = 0; i < wirings_.size(); ++i)
      bindStatement(notation_.statements[i], wirings_[i]);
    return std::move(program_);
  }

 private:
  struct Index {
    size_t extent;
    /// The operand that gave it.
    std::string source;
    int number = -1;
  };

  void addArgument(const BufferArg& arg) {
    const auto argument = static_cast<int>(program_.buffers.size());
    if (arg.valueType() != program_.type) {
      fail("{} is {}, but input 0 is {}; all must have one type", nameOf({}, argument),
           arg.toString(), valueTypeName(program_.type));
    }
    if (arg.shape().ndims() == 0 && arg.numElements() == 0)
      fail("{} has no shape", nameOf({}, argument));
    program_.buffers.push_back({arg.shape().dims(), arg.array().strides(), argument, true});
  }

  std::string nameOf(const Term& term, size_t argument) const {
    return fmt::format("{} {}{}", argument < inputs_ ? "input" : "output",
                       argument < inputs_ ? argument : argument - inputs_,
                       term.name.empty() ? "" : " (" + term.name + ")");
  }

  std::string describe(const Term& term, int argument) const {
    return nameOf(term, argument) + " of shape " +
           TensorShape(program_.buffers[argument].dims).toString();
  }

  // An ellipsis becomes ...[-n] to ...[-1], so that ellipses line up on the right.
  static std::vector<std::string> expand(const Term& term, size_t ellipsisRank) {
    std::vector<std::string> labels;
    for (const std::string& label : term.labels) {
      if (label != kEllipsis) labels.push_back(label);
      for (size_t left = label == kEllipsis ? ellipsisRank : 0; left > 0; --left)
        labels.push_back(fmt::format("...[-{}]", left));
    }
    return labels;
  }

  void checkRank(const Term& term, int argument, size_t labels) const {
    if (labels == program_.buffers[argument].dims.size()) return;
    fail("expr gives {} indices ({}) to {}", labels, fmt::join(term.labels, " "),
         describe(term, argument));
  }

  void meet(const Term& term, int argument, const std::vector<std::string>& labels, bool stretch) {
    checkRank(term, argument, labels.size());
    const std::string source = describe(term, argument);
    std::map<std::string, size_t> own;
    for (size_t dim = 0; dim < labels.size(); ++dim) {
      const size_t extent = program_.buffers[argument].dims[dim];
      if (own.emplace(labels[dim], extent).first->second != extent)
        fail("the index {} is both {} and {} in {}", labels[dim], own[labels[dim]], extent, source);
      Index& index = indices_.emplace(labels[dim], Index{extent, source}).first->second;
      if (stretch && index.extent == 1) index = {extent, source};
      if (extent == index.extent || (stretch && extent == 1)) continue;
      fail("the index {} is {} in {}, but {} in {}", labels[dim], index.extent, index.source,
           extent, source);
    }
  }

  Access accessOf(int argument, const std::vector<std::string>& labels, Step& step) {
    Access access{argument};
    for (size_t dim = 0; dim < labels.size(); ++dim) {
      Index& index = indices_.at(labels[dim]);
      const bool varies = program_.buffers[argument].dims[dim] != 1;
      if (varies && index.number < 0) {
        if (step.extents.size() == kMaxIndices)
          fail("the limit is {} indices in a statement, apart from those of extent 1", kMaxIndices);
        index.number = static_cast<int>(step.extents.size());
        step.extents.push_back(index.extent);
      }
      access.indices.push_back(varies ? index.number : -1);
    }
    return access;
  }

  void inferOutput(const Term& term, const std::vector<std::string>& labels) {
    Buffer output{{}, {}, static_cast<int>(program_.buffers.size())};
    for (const std::string& label : labels) {
      if (indices_.count(label) == 0)
        fail("only {} has the index {}, so the caller must bring that output", term.name, label);
      output.dims.push_back(indices_.at(label).extent);
    }
    program_.buffers.push_back(output);
  }

  void bindStatement(const Statement& statement, const Wiring& wiring) {
    indices_.clear();
    std::vector<std::vector<std::string>> labels;
    size_t ellipsisRank = 0;
    for (size_t i = 0; i < statement.inputs.size(); ++i) {
      const Term& term = statement.inputs[i];
      const size_t named = expand(term, 0).size();
      const size_t rank = program_.buffers[wiring.inputs[i]].dims.size();
      labels.push_back(expand(term, rank - std::min(rank, named)));
      meet(term, wiring.inputs[i], labels.back(), notation_.stretches);
      ellipsisRank = std::max(ellipsisRank, rank - named);
    }
    const std::vector<std::string> kept = expand(statement.output, ellipsisRank);
    if (kept.size() != expand(statement.output, 0).size() + ellipsisRank)
      fail("the operands' ellipsis stands for {} dimensions, so the output needs one",
           ellipsisRank);
    if (wiring.output == static_cast<int>(program_.buffers.size()))
      inferOutput(statement.output, kept);
    meet(statement.output, wiring.output, kept, false);

    Step step;
    step.output = accessOf(wiring.output, kept, step);
    for (size_t i = 0; i < labels.size(); ++i)
      step.inputs.push_back(accessOf(wiring.inputs[i], labels[i], step));
    step.scale = statement.negate ? -1 : 1;
    step.accumulate = std::exchange(adding_[wiring.output], false) || statement.accumulate;
    program_.steps.push_back(std::move(step));
  }

  const Notation& notation_;
  size_t inputs_;
  std::vector<Wiring> wirings_;
  /// Whether an output is ADD_TO, and no statement has assigned it yet.
  std::map<int, bool> adding_;
  std::map<std::string, Index> indices_;
  Program program_;
};

}  // namespace

Program bind(const Notation& notation, const BufferArgs& inputs, const BufferArgs& outputs) {
  Binder binder(notation, inputs);
  binder.addOutputs(outputs);
  return binder.run();
}

std::vector<OutputSpec> outputsFor(const Notation& notation, const BufferArgs& inputs) {
  const Program program = Binder(notation, inputs).run();
  std::vector<OutputSpec> specs;
  for (size_t i = inputs.size(); i < program.buffers.size(); ++i)
    specs.push_back({program.type, TensorShape(program.buffers[i].dims)});
  for (const Step& step : program.steps)
    specs[step.output.buffer - inputs.size()].isRead |= step.accumulate;
  return specs;
}

}  // namespace paddle::contract
