#include "paddle/function/measure/PauliRecordsGpu.h"

#include <algorithm>

#include "paddle/math/base/Bits.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {
namespace {

// Eight neighbouring threads read shared memory together, and these bits choose their banks.
constexpr int kBankBits = 3;

// Vectors of bits, none of which is the exclusive or of others.
class Basis {
 public:
  bool add(unsigned vector) {
    unsigned rest = vector;
    for (const unsigned known : reduced_) rest = std::min(rest, rest ^ known);
    if (rest == 0) return false;
    reduced_.push_back(rest);
    vectors_.push_back(vector);
    return true;
  }

  int size() const { return static_cast<int>(vectors_.size()); }
  const std::vector<unsigned>& vectors() const { return vectors_; }

  // Fills up the thread's own, and then adds those of its number, which start on all the banks.
  void complete(int bits) {
    for (int position = bits - 1; size() < kPauliOwnBits; --position) add(1U << position);
    for (int bank = 0; bank < kBankBits; ++bank) {
      if (add(1U << bank)) continue;
      for (int high = kBankBits; !add(1U << bank | 1U << high);) ++high;
    }
    for (int position = 0; position < bits; ++position) add(1U << position);
  }

 private:
  std::vector<unsigned> vectors_;
  std::vector<unsigned> reduced_;
};

// The weights of each code, slot and signs.
using Groups = std::map<int, std::map<std::pair<int, unsigned>, std::vector<PauliWeight>>>;

void addTerm(const TileTerm& term, const PauliPass& pass, const std::vector<unsigned>& vectors,
             Groups& groups) {
  unsigned signs = 0;
  for (size_t j = 0; j < vectors.size(); ++j) signs |= countBits(vectors[j] & term.signs) % 2 << j;
  const uint64_t ofTile = gatherBits(term.outerSigns, listBits(~pass.pivots));
  const auto repeats = static_cast<double>(1 << (vectors.size() - pass.basis.size()));
  PauliWeight weight{(term.re + term.im) / repeats,
                     ofTile << kPauliThreadBits | signs >> kPauliOwnBits};
  int across = kPauliOwnBits - 1;
  int code = hasBit(signs, across) ? PauliGroup::kDifferences : PauliGroup::kSums;
  if (term.flips != 0) {
    across =
        static_cast<int>(std::find(vectors.begin(), vectors.end(), term.flips) - vectors.begin());
    code = across + (term.im == 0 ? 0 : PauliGroup::kImaginary);
    // Both elements of a pair add the same.
    weight.value *= 2;
  }
  const uint64_t own = gatherBits(signs, listBits(lowBits(kPauliOwnBits) & ~bit(across)));
  groups[code][{term.slot, own}].push_back(weight);
}

}  // namespace

PauliRecords::PauliRecords(const PauliPass& pass)
    : threadBits(std::max(static_cast<int>(pass.basis.size()) - kPauliOwnBits, 5)) {
  std::map<unsigned, std::vector<TileTerm>> byFlips;
  for (const TileTerm& term : pass.terms) byFlips[term.flips].push_back(term);
  std::vector<PauliStage> allStages;
  std::vector<PauliGroup> allGroups;
  std::vector<PauliWeight> allWeights;
  while (!byFlips.empty()) {
    Basis basis;
    std::vector<TileTerm> taken;
    for (auto next = byFlips.begin(); next != byFlips.end() && basis.size() < kPauliOwnBits;) {
      const bool fits = next->first == 0 || basis.add(next->first);
      if (fits) taken.insert(taken.end(), next->second.begin(), next->second.end());
      next = fits ? byFlips.erase(next) : std::next(next);
    }
    basis.complete(kPauliOwnBits + threadBits);
    const std::vector<unsigned>& vectors = basis.vectors();
    Groups byCode;
    for (const TileTerm& term : taken) addTerm(term, pass, vectors, byCode);
    PauliStage& stage = allStages.emplace_back();
    for (const auto& [code, same] : byCode) {
      stage.codes |= 1U << code;
      for (const auto& [key, own] : same) {
        allGroups.push_back({key.second, key.first, static_cast<unsigned>(own.size())});
        allWeights.insert(allWeights.end(), own.begin(), own.end());
      }
      allGroups.back().last = 1;
    }
    std::copy_n(vectors.begin(), kPauliOwnBits, stage.ofOwnBit);
    std::copy_n(vectors.begin() + kPauliOwnBits, threadBits, stage.ofThreadBit);
  }
  stageCount = allStages.size();
  stages = uploadRecords(allStages);
  groups = uploadRecords(allGroups);
  weights = uploadRecords(allWeights);
  targets = uploadRecords(pass.targets);
}

}  // namespace paddle
