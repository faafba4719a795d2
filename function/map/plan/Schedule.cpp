// Groups a graph's results into as few passes as it can. A value is computed again in each pass
// that needs it, unless an output holds it by then. So an output that is changed in place is
// written only once no later pass reads its old contents.
#include <fmt/ranges.h>
#include <glog/logging.h>

#include <algorithm>

#include "paddle/function/map/plan/Pass.h"
#include "paddle/math/base/Fail.h"

namespace paddle::map {
namespace {

size_t roundedBytes(const Buffer& buffer) {
  const size_t bytes = sizeOfValuType(buffer.type);
  if (buffer.shape.getElements() > (size_t{1} << 50) / bytes)
    fail("out of memory: a value has the shape {}", buffer.shape.toString());
  return (buffer.shape.getElements() * bytes + 255) / 256 * 256;
}

class Scheduler {
 public:
  explicit Scheduler(const Graph& graph)
      : graph_(graph), schedule_{graph.buffers}, homes_(graph.nodes.size(), -1) {
    std::vector<Target> stores;
    stores.reserve(graph.results.size());
    for (size_t i = 0; i < graph.results.size(); ++i)
      stores.push_back({graph.results[i], static_cast<int>(graph.inputCount() + i), false});
    const std::vector<bool> needed = reachedFrom(stores, homes_);
    for (size_t at = 0; at < needed.size(); ++at) {
      if (needed[at] && isMade(at)) pending_.push_back({static_cast<int>(at), -1, true});
    }
    pending_.insert(pending_.end(), stores.begin(), stores.end());
  }

  Schedule schedule() && {
    while (!pending_.empty()) addPass(nextTargets());
    return std::move(schedule_);
  }

 private:
  bool isMade(size_t node) const {
    return isReduction(graph_.nodes[node].op) || graph_.nodes[node].op == Op::kHold;
  }
  bool reduces(const Target& target) const {
    return target.makesNode && graph_.nodes[target.node].op != Op::kHold;
  }
  const TensorShape& shapeOf(const Target& target) const {
    return graph_.nodes[walkedNode(graph_, target)].shape;
  }

  // The nodes that must be computed or loaded for the targets, given those that have homes.
  std::vector<bool> reachedFrom(const std::vector<Target>& targets,
                                const std::vector<int>& homes) const {
    std::vector<bool> reached(homes.size());
    for (const Target& target : targets) reached[walkedNode(graph_, target)] = true;
    for (size_t at = reached.size(); at-- > 0;) {
      if (homes[at] >= 0) reached[at] = false;
      for (const int arg : graph_.nodes[at].args) reached[arg] = reached[arg] || reached[at];
    }
    return reached;
  }

  std::vector<bool> buffersReadBy(const std::vector<Target>& targets,
                                  const std::vector<int>& homes) const {
    const std::vector<bool> reached = reachedFrom(targets, homes);
    std::vector<bool> read(graph_.buffers.size());
    for (size_t at = 0; at < reached.size(); ++at) {
      if (reached[at] && graph_.nodes[at].op == Op::kLoad) read[graph_.nodes[at].detail] = true;
    }
    return read;
  }

  std::vector<Target> pendingWithout(const std::vector<Target>& group) const {
    std::vector<Target> rest;
    for (const Target& target : pending_) {
      const auto isSame = [&](const Target& other) {
        return target.makesNode ? other.makesNode && other.node == target.node
                                : other.buffer == target.buffer;
      };
      if (std::none_of(group.begin(), group.end(), isSame)) rest.push_back(target);
    }
    return rest;
  }

  // Those that need no reduction which is still to come, the most urgent first. Held values lead,
  // since some are copies of memory that a store would change. Scalars follow a reduction at once,
  // so that the GPU can finish its kernel with them.
  std::vector<Target> readyTargets() const {
    std::vector<bool> waits(homes_.size());
    for (size_t at = 0; at < waits.size(); ++at) {
      waits[at] = isMade(at);
      for (const int arg : graph_.nodes[at].args) waits[at] = waits[at] || waits[arg];
      if (homes_[at] >= 0) waits[at] = false;
    }
    std::vector<Target> ready;
    for (const Target& target : pending_) {
      if (!waits[walkedNode(graph_, target)]) ready.push_back(target);
    }
    const bool followsTotal = !schedule_.passes.empty() && !schedule_.passes.back().totals.empty();
    const auto urgency = [&](const Target& target) {
      if (target.makesNode) return reduces(target) ? 2 : 0;
      return followsTotal && shapeOf(target).getElements() == 1 ? 1 : 3;
    };
    std::stable_sort(ready.begin(), ready.end(),
                     [&](const Target& a, const Target& b) { return urgency(a) < urgency(b); });
    return ready;
  }

  bool joins(const Target& first, const Target& other) const {
    if (shapeOf(first) != shapeOf(other)) return false;
    if (first.makesNode && !reduces(first)) return other.makesNode && !reduces(other);
    if (!other.makesNode) return true;
    return reduces(first) && reduces(other) &&
           graph_.nodes[first.node].detail == graph_.nodes[other.node].detail;
  }

  void dropEarlyStores(std::vector<Target>& group) const {
    for (size_t before = 0; before != group.size();) {
      before = group.size();
      std::vector<int> homes = homes_;
      for (const Target& target : group) homes[target.node] = 0;
      const std::vector<bool> read = buffersReadBy(pendingWithout(group), homes);
      const auto isEarly = [&](const Target& own) { return !own.makesNode && read[own.buffer]; };
      group.erase(std::remove_if(group.begin(), group.end(), isEarly), group.end());
    }
  }

  // A store reads no array of a larger shape than its own, so those of the largest can always go.
  std::vector<Target> nextTargets() const {
    const std::vector<Target> ready = readyTargets();
    std::vector<Target> group;
    for (auto first = ready.begin(); group.empty(); ++first) {
      CHECK(first != ready.end());
      std::copy_if(ready.begin(), ready.end(), std::back_inserter(group),
                   [&](const Target& other) { return joins(*first, other); });
      dropEarlyStores(group);
    }
    return group;
  }

  // A total goes straight to its output, unless that is still to be read.
  int bufferFor(const Target& made) {
    const std::vector<bool> read = buffersReadBy(pending_, homes_);
    for (const Target& store : pending_) {
      if (reduces(made) && !store.makesNode && store.node == made.node && !read[store.buffer])
        return store.buffer;
    }
    const Node& node = graph_.nodes[made.node];
    schedule_.buffers.push_back({node.type, node.shape, rowMajorStrides(node.shape)});
    return static_cast<int>(schedule_.buffers.size()) - 1;
  }

  void addPass(std::vector<Target> group) {
    for (Target& target : group) {
      if (target.makesNode) target.buffer = bufferFor(target);
    }
    if (shapeOf(group[0]).getElements() > 0)
      schedule_.passes.push_back(makePass(graph_, schedule_.buffers, homes_, group));
    for (const Target& target : group) homes_[target.node] = target.buffer;
    pending_ = pendingWithout(group);
  }

  const Graph& graph_;
  Schedule schedule_;
  std::vector<int> homes_;
  std::vector<Target> pending_;
};

}  // namespace

size_t Schedule::scratchBytes(size_t arguments) const {
  size_t bytes = 0;
  for (size_t i = arguments; i < buffers.size(); ++i) bytes += roundedBytes(buffers[i]);
  return bytes;
}

std::vector<void*> Schedule::locate(std::vector<void*> arguments, void* scratch) const {
  auto* next = static_cast<char*>(scratch);
  for (size_t i = arguments.size(); i < buffers.size(); ++i) {
    arguments.push_back(next);
    next += roundedBytes(buffers[i]);
  }
  return arguments;
}

std::string Schedule::toString() const {
  std::vector<std::string> texts;
  texts.reserve(passes.size());
  for (const Pass& pass : passes) {
    texts.push_back(fmt::format("({}) with {} stored and {} reduced", fmt::join(pass.extents, ", "),
                                pass.stores.size(), pass.totals.size()));
  }
  return fmt::format("{} pass{}: {}", passes.size(), passes.size() == 1 ? "" : "es",
                     fmt::join(texts, "; "));
}

Schedule makeSchedule(const Graph& graph) { return Scheduler(graph).schedule(); }

}  // namespace paddle::map
