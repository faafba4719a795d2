#include "paddle/function/product/gpu/Banks.h"

#include <cmath>

#include "paddle/math/Random.h"

namespace paddle::contract {
namespace {

constexpr size_t kSampledTasks = 128;
constexpr int kTrials = 600;

// A layout, from its innermost level out. The dimension past the slot's last is the item.
struct Level {
  size_t dim;
  size_t padding;
};

// A seeded walk downhill, with the conflicts counted by simulation.
class LayoutSearch {
 public:
  LayoutSearch(Chain& chain, int local, const std::vector<Mapping>& mappings, size_t items,
               size_t elementBytes)
      : slot_(chain.slots[local]), items_(items), lanes_(128 / elementBytes) {
    for (size_t i = 0; i < chain.steps.size(); ++i) {
      for (const Access* access : operandsOf(chain.steps[i])) {
        if (access->buffer == local) uses_.push_back({chain.steps[i], *access, mappings[i]});
      }
    }
  }

  size_t run() {
    std::vector<Level> best;
    for (size_t dim = slot_.dims.size(); dim-- > 0;) {
      if (slot_.dims[dim] > 1) best.push_back({dim, 0});
    }
    best.push_back({slot_.dims.size(), 0});
    double least = score(best);
    Random random(1);
    for (int trial = 0; trial < kTrials && least > 1.05; ++trial) {
      std::vector<Level> levels = best;
      for (size_t changes = 1 + random.below(3); changes > 0; --changes) {
        Level& level = levels[random.below(levels.size())];
        if (random.below(2) == 0) std::swap(level, levels[random.below(levels.size())]);
        level.padding = random.below(2) == 0 ? 0 : random.below(lanes_);
      }
      const double found = score(levels);
      if (found > least) continue;
      least = found;
      best = std::move(levels);
    }
    return apply(best);
  }

 private:
  struct Use {
    const Step& step;
    const Access& access;
    const Mapping& mapping;
  };

  size_t apply(const std::vector<Level>& levels) {
    size_t size = 1;
    for (const Level& level : levels) {
      const bool isItem = level.dim == slot_.dims.size();
      if (size > 1) size += level.padding;
      (isItem ? slot_.itemStride : slot_.strides[level.dim]) = static_cast<int64_t>(size);
      size *= isItem ? items_ : slot_.dims[level.dim];
    }
    return size;
  }

  // 1 for a layout without conflicts or padding.
  double score(const std::vector<Level>& levels) {
    const double growth =
        static_cast<double>(apply(levels)) / static_cast<double>(slot_.size() * items_);
    if (growth > 1.25) return INFINITY;
    double conflicts = 0;
    double total = 0;
    for (const Use& use : uses_) {
      const double weight = use.mapping.touched(use.step, use.access) *
                            static_cast<double>(use.mapping.tasks(use.step, 1));
      conflicts +=
          weight * replays(use.mapping.starts(use.step, use.access, slot_, items_, kSampledTasks));
      total += weight;
    }
    return conflicts / total * growth;
  }

  // The lanes that move 128 bytes go together, and different addresses in one bank take turns.
  double replays(std::vector<int64_t> offsets) const {
    int turns = 0;
    int groups = 0;
    for (auto first = offsets.begin(); first != offsets.end(); ++groups) {
      const auto end =
          first + std::min<ptrdiff_t>(static_cast<ptrdiff_t>(lanes_), offsets.end() - first);
      std::sort(first, end);
      std::array<int, 32> inBank{};
      std::for_each(first, std::unique(first, end),
                    [&](int64_t offset) { ++inBank[offset & (lanes_ - 1)]; });
      turns += *std::max_element(inBank.begin(), inBank.end());
      first = end;
    }
    return static_cast<double>(turns) / groups;
  }

  Slot& slot_;
  size_t items_;
  size_t lanes_;
  std::vector<Use> uses_;
};

}  // namespace

size_t layOutLocal(Chain& chain, int local, const std::vector<Mapping>& mappings, size_t items,
                   size_t elementBytes) {
  return LayoutSearch(chain, local, mappings, items, elementBytes).run();
}

}  // namespace paddle::contract
