#include "paddle/function/map/plan/Pass.h"

#include <algorithm>
#include <numeric>

#include "paddle/function/map/plan/Coder.h"
#include "paddle/math/base/Bits.h"

namespace paddle::map {
namespace {

// Adds a buffer whose dimensions are the pass's last ones, leaving out those in `absent`.
int addOperand(Pass& pass, const std::vector<Buffer>& buffers, int index, uint64_t absent = 0) {
  const Buffer& buffer = buffers[index];
  Strides strides(pass.extents.size());
  size_t own = buffer.shape.ndims();
  for (auto dim = static_cast<int>(strides.size()); dim-- > 0 && own > 0;) {
    if (!hasBit(absent, dim) && buffer.shape[--own] > 1) strides[dim] = buffer.strides[own];
  }
  pass.operands.push_back({index, buffer.type, strides});
  return static_cast<int>(pass.operands.size()) - 1;
}

std::vector<Value> lowerNodes(const Graph& graph, const std::vector<Buffer>& buffers,
                              const std::vector<int>& homes, const std::vector<Target>& targets,
                              Pass& pass, Coder& coder) {
  std::vector<bool> needed(graph.nodes.size());
  for (const Target& target : targets) needed[walkedNode(graph, target)] = true;
  for (size_t at = needed.size(); at-- > 0;) {
    if (!needed[at] || homes[at] >= 0) continue;
    for (const int arg : graph.nodes[at].args) needed[arg] = true;
  }
  std::vector<Value> values(needed.size());
  for (size_t at = 0; at < needed.size(); ++at) {
    if (!needed[at]) continue;
    const Node& node = graph.nodes[at];
    if (homes[at] >= 0 || node.args.empty()) {
      Instruction leaf{homes[at] >= 0 ? Op::kLoad : node.op};
      if (leaf.op == Op::kConstant) {
        leaf.constant = static_cast<double>(node.detail);
      } else {
        leaf.source = homes[at] >= 0 ? homes[at] : static_cast<int>(node.detail);
      }
      if (leaf.op == Op::kLoad) leaf.source = addOperand(pass, buffers, leaf.source);
      values[at] = coder.addParts(leaf, node.type);
    } else {
      std::vector<Value> args;
      args.reserve(node.args.size());
      for (const int arg : node.args) args.push_back(values[arg]);
      values[at] = lower(node, graph.nodes[node.args.back()].type, args);
    }
  }
  return values;
}

void addTarget(Pass& pass, const Graph& graph, const std::vector<Buffer>& buffers,
               const Target& target, const Value& value) {
  const Node& node = graph.nodes[target.node];
  std::vector<int> parts = {value.re.at};
  if (isComplexType(node.type)) parts.push_back(value.im.at);
  if (target.makesNode && isReduction(node.op)) {
    const auto axes = static_cast<uint64_t>(node.detail);
    const bool keepsDims = node.shape.ndims() == pass.extents.size();
    const int operand = addOperand(pass, buffers, target.buffer, keepsDims ? 0 : axes);
    for (const int axis : BitsOf(axes)) pass.reduced[axis] = true;
    for (size_t part = 0; part < parts.size(); ++part)
      pass.totals.push_back({node.op, parts[part], operand, static_cast<int>(part)});
    return;
  }
  // A store rounds by itself.
  const Instruction& last = pass.code[parts[0]];
  if (last.op == Op::kNarrow && last.narrow == node.type &&
      pass.code[last.args[0]].type == last.type)
    parts[0] = last.args[0];
  pass.stores.push_back({addOperand(pass, buffers, target.buffer), parts});
}

// The operands that are not broadcast decide the order. Equal weights keep the caller's.
void arrangeDimensions(Pass& pass) {
  std::vector<size_t> order;
  for (size_t dim = 0; dim < pass.extents.size(); ++dim) {
    if (pass.extents[dim] > 1) order.push_back(dim);
  }
  std::vector<double> weights(pass.extents.size());
  for (const Operand& operand : pass.operands) {
    const auto stays = [&](size_t dim) { return operand.strides[dim] == 0; };
    if (std::any_of(order.begin(), order.end(), stays)) continue;
    for (const size_t dim : order)
      weights[dim] += std::log(std::abs(operand.strides[dim])) * sizeOfValuType(operand.type);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return weights[a] > weights[b]; });

  std::vector<size_t> extents;
  std::vector<size_t> kept;
  for (const size_t dim : order) {
    const auto continues = [&](const Operand& operand) {
      return operand.strides[kept.back()] ==
             operand.strides[dim] * static_cast<int64_t>(pass.extents[dim]);
    };
    if (!kept.empty() && pass.reduced[kept.back()] == pass.reduced[dim] &&
        std::all_of(pass.operands.begin(), pass.operands.end(), continues)) {
      extents.back() *= pass.extents[dim];
      kept.back() = dim;
    } else {
      extents.push_back(pass.extents[dim]);
      kept.push_back(dim);
    }
  }
  const auto pick = [&](auto& list) {
    std::decay_t<decltype(list)> picked(std::max<size_t>(kept.size(), 1));
    for (size_t i = 0; i < kept.size(); ++i) picked[i] = list[kept[i]];
    list = picked;
  };
  pick(pass.reduced);
  for (Operand& operand : pass.operands) pick(operand.strides);
  pass.extents = extents.empty() ? std::vector<size_t>{1} : extents;
}

}  // namespace

void findSpans(Pass& pass) {
  pass.spans.clear();
  for (const Instruction& instruction : pass.code) {
    Span span = Span::kNothing;
    if (instruction.op == Op::kLoad) {
      const Strides& strides = pass.operands[instruction.source].strides;
      if (strides != Strides(strides.size())) span = Span::kRows;
      if (strides.back() != 0) span = Span::kElements;
    }
    for (const int arg : instruction.args) span = std::max(span, pass.spans[arg]);
    pass.spans.push_back(span);
  }
}

void dropUnusedCode(Pass& pass) {
  std::vector<int*> roots;
  roots.reserve(pass.totals.size() + 2 * pass.stores.size());
  for (Total& total : pass.totals) roots.push_back(&total.value);
  for (Store& store : pass.stores) {
    for (int& part : store.parts) roots.push_back(&part);
  }
  std::vector<bool> used(pass.code.size());
  for (const int* root : roots) used[*root] = true;
  for (size_t at = used.size(); at-- > 0;) {
    for (const int arg : pass.code[at].args) used[arg] = used[arg] || used[at];
  }
  Code kept;
  std::vector<int> moved(used.size());
  for (size_t at = 0; at < used.size(); ++at) {
    if (!used[at]) continue;
    moved[at] = static_cast<int>(kept.size());
    for (int& arg : kept.emplace_back(pass.code[at]).args) arg = moved[arg];
  }
  for (int* root : roots) *root = moved[*root];
  pass.code = std::move(kept);
}

bool Pass::crossesRows() const {
  return extents.size() > 1 && std::any_of(operands.begin(), operands.end(), [](const auto& own) {
           const int64_t across = std::abs(own.strides.end()[-2]);
           return across != 0 && 4 * across < std::abs(own.strides.back());
         });
}

Pass makePass(const Graph& graph, const std::vector<Buffer>& buffers, const std::vector<int>& homes,
              const std::vector<Target>& targets) {
  Pass pass;
  pass.extents = graph.nodes[walkedNode(graph, targets[0])].shape.dims();
  pass.reduced.resize(pass.extents.size());
  Coder coder;
  const std::vector<Value> values = lowerNodes(graph, buffers, homes, targets, pass, coder);
  pass.code = coder.code();
  for (const Target& target : targets)
    addTarget(pass, graph, buffers, target, values[walkedNode(graph, target)]);
  dropUnusedCode(pass);
  arrangeDimensions(pass);
  findSpans(pass);
  return pass;
}

}  // namespace paddle::map
