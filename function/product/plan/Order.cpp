#include "paddle/function/product/plan/Order.h"

#include <limits>
#include <tuple>

#include "paddle/math/base/Bits.h"

namespace paddle::contract {
namespace {

class Orderer {
 public:
  explicit Orderer(const Step& step) : step_(step), output_(step.output.mask()) {
    for (const Access& input : step.inputs) open_.push_back({open_.size(), input.mask()});
  }

  std::vector<Merge> run() {
    while (open_.size() > kMaxOptimalOperands) mergeGreedily();
    mergeOptimally();
    return std::move(merges_);
  }

 private:
  struct Operand {
    size_t number;
    uint64_t mask;
  };

  // The indices that the product of a set of open operands must keep.
  uint64_t keptBy(uint64_t set) const {
    uint64_t inside = 0;
    uint64_t outside = output_;
    for (size_t i = 0; i < open_.size(); ++i)
      ((set >> i & 1) != 0 ? inside : outside) |= open_[i].mask;
    return inside & outside;
  }

  size_t add(const Merge& merge) {
    merges_.push_back(merge);
    return step_.inputs.size() + merges_.size() - 1;
  }

  // Takes the pair that shrinks the most, among those that share an index if any do.
  void mergeGreedily() {
    std::tuple<bool, double, int, int> best(true, std::numeric_limits<double>::infinity(), 0, 1);
    for (int j = 1; j < static_cast<int>(open_.size()); ++j) {
      for (int i = 0; i < j; ++i) {
        const double growth = step_.volume(keptBy(bit(i) | bit(j))) - step_.volume(open_[i].mask) -
                              step_.volume(open_[j].mask);
        best = std::min(best, {(open_[i].mask & open_[j].mask) == 0, growth, i, j});
      }
    }
    const auto [apart, growth, i, j] = best;
    const uint64_t mask = keptBy(bit(i) | bit(j));
    open_[i] = {add({open_[i].number, open_[j].number, mask}), mask};
    open_.erase(open_.begin() + j);
  }

  // Dynamic programming over the sets of operands.
  void mergeOptimally() {
    // Smaller intermediates break ties. So does avoiding an outer product, which leaves the next
    // step few and long sums. The weight is a power of two, so that equal costs stay equal when a
    // batch grows.
    constexpr double kSizeWeight = 0x1p-10;
    const size_t sets = size_t{1} << open_.size();
    std::vector<double> cost(sets);
    kept_.resize(sets);
    split_.resize(sets);
    for (size_t set = 1; set < sets; ++set) {
      kept_[set] = keptBy(set);
      const size_t rest = set & (set - 1);
      for (size_t part = rest; part != 0; part = (part - 1) & rest) {
        const double below = cost[part] + cost[set ^ part];
        if (part != rest && below >= cost[set]) continue;
        const uint64_t both = kept_[part] | kept_[set ^ part];
        const bool isOuter = both == kept_[set] && both != kept_[part] && both != kept_[set ^ part];
        const double total = below + step_.volume(both) * (isOuter ? 1 + kSizeWeight : 1);
        if (part != rest && total >= cost[set]) continue;
        cost[set] = total;
        split_[set] = part;
      }
      if (rest != 0) cost[set] += kSizeWeight * step_.volume(kept_[set]);
    }
    emit(sets - 1);
  }

  size_t emit(size_t set) {
    if (countBits(set) == 1) return open_[lowestBit(set)].number;
    return add({emit(set ^ split_[set]), emit(split_[set]), kept_[set]});
  }

  const Step& step_;
  uint64_t output_;
  std::vector<Operand> open_;
  std::vector<uint64_t> kept_;
  std::vector<size_t> split_;
  std::vector<Merge> merges_;
};

}  // namespace

std::vector<Merge> contractionOrder(const Step& step) { return Orderer(step).run(); }

}  // namespace paddle::contract
