// The tile lies in shared memory in one order throughout. Eight neighbouring threads reach it at
// once, so the positions of the lowest three bits of a thread's number must lead to different
// banks.
#include <glog/logging.h>

#include <algorithm>

#include "paddle/function/circuit/gpu/Encoder.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

using Sizes = GpuTileSizes<complex128>;
constexpr int kTileBits = Sizes::kBlockBits + Sizes::kThreadBits;
static_assert(sizeof(GpuSlots) + 2 * sizeof(GpuRound) + kMostRoundTerms * sizeof(GpuTerm<double>) <=
              kRecordBytes);

// What each bit of the tile's index does to the bank. No three are equal.
constexpr std::array<unsigned, kTileBits> kBankOf = {1, 2, 4, 3, 5, 6, 7, 1, 2, 4, 3, 5};

class RoundEncoder {
 public:
  RoundEncoder(const Plan& plan, const TilePass& pass)
      : pass_(pass),
        tile_(maskOf(pass.tile)),
        outer_(listBits(lowBits(plan.qubits) & ~tile_ & ~pass.zeros)) {}

  std::vector<GpuLaunch> encode(const std::vector<Round>& rounds,
                                std::vector<complex128>& fragments) && {
    const GpuHolding plain = holdingOf(pass_.tile);
    for (const Round& round : rounds) {
      const size_t bytes = 2 * sizeof(GpuRound) + round.terms.size() * sizeof(GpuTerm<double>);
      if (launches_.empty() || launches_.back().records.size() + bytes > kRecordBytes) {
        if (!launches_.empty()) append(GpuRound{slotsOf(plain)});
        launches_.push_back(
            {pass_.tile, plain, plain, {}, GpuForm::kRounds, pass_.zeros, {}, fragments.size()});
        append(slotsOf(plain));
      }
      const GpuHolding holding = holdingOf(round);
      encodeRound(round, holding, addFragments(round, holding, fragments));
    }
    std::vector<int> stored = pass_.storeTo;
    std::sort(stored.begin(), stored.end());
    launches_.back().store = holdingOf(stored);
    for (int& position : stored)
      position = pass_.tile[std::find(pass_.storeTo.begin(), pass_.storeTo.end(), position) -
                            pass_.storeTo.begin()];
    append(GpuRound{slotsOf(holdingOf(stored))});
    return std::move(launches_);
  }

 private:
  template <class Record>
  void append(const Record& record) {
    const auto* bytes = reinterpret_cast<const char*>(&record);
    launches_.back().records.insert(launches_.back().records.end(), bytes, bytes + sizeof(Record));
  }

  int placeOf(int position) const { return countBits(tile_ & lowBits(position)); }
  unsigned bankOf(int position) const { return kBankOf[placeOf(position)]; }

  static GpuHolding holdingOf(const std::vector<int>& positions) {
    const auto split = positions.begin() + Sizes::kThreadBits;
    return {{positions.begin(), split}, {split, positions.end()}};
  }

  // Two targets go to the lowest bits of a thread's number, and the third to that of its block.
  GpuHolding holdingOf(const Round& round) const {
    std::vector<int> targets = round.targets;
    const auto rank = [&](int last) {
      return (bankOf(round.targets[(last + 1) % 3]) == bankOf(round.targets[(last + 2) % 3]) ? 2
                                                                                             : 0) +
             (mixes(round, last) ? 1 : 0);
    };
    std::swap(targets[2],
              targets[std::min({2, 1, 0}, [&](int a, int b) { return rank(a) < rank(b); })]);
    uint64_t read = 0;
    for (const Term& term : round.terms) read |= term.mask;

    GpuHolding holding{{targets[0], targets[1]}, {targets[2]}};
    uint64_t rest = tile_ & ~maskOf(targets);
    const auto take = [&](uint64_t wanted) {
      const int position = lowestBit((rest & wanted) != 0 ? rest & wanted : rest);
      rest &= ~bit(position);
      return position;
    };
    uint64_t apart = 0;
    for (const int position : BitsOf(rest)) {
      const unsigned own = bankOf(position);
      const unsigned first = bankOf(targets[0]);
      const unsigned second = bankOf(targets[1]);
      apart |= own != first && own != second && own != (first ^ second) ? bit(position) : 0;
    }
    if (countBits(rest & ~read) == kRoundSpares) apart = (apart & read) != 0 ? apart & read : read;
    holding.thread.push_back(take(apart));
    for (int j = 0; j < kRoundSpares; ++j) holding.block.push_back(take(~read));
    while (rest != 0) holding.thread.push_back(take(rest));
    return holding;
  }

  static bool mixes(const Round& round, int target) {
    for (size_t at = 0; at < round.matrix.size(); ++at) {
      if (hasBit(at / 8 ^ at % 8, target) && round.matrix[at] != 0.0) return true;
    }
    return false;
  }

  GpuSlots slotsOf(const GpuHolding& holding) const {
    const auto addressOf = [&](int position) {
      return static_cast<unsigned>((bit(placeOf(position)) | bankOf(position)) *
                                   sizeof(complex128));
    };
    GpuSlots slots{};
    std::transform(holding.thread.begin(), holding.thread.end(), slots.ofThreadBit, addressOf);
    std::transform(holding.block.begin(), holding.block.end(), slots.ofBlockBit, addressOf);
    return slots;
  }

  // Returns whether the matrix mixes the block's target.
  static bool addFragments(const Round& round, const GpuHolding& holding,
                           std::vector<complex128>& fragments) {
    std::vector<int> order = {holding.thread[0], holding.thread[1], holding.block[0]};
    for (int& target : order) target = lowestBit(gatherBits(bit(target), round.targets));
    for (unsigned at = 0; at < kFragmentsOfRound; ++at) {
      const unsigned quarter = at / 32;
      const unsigned lane = at % 32;
      const complex128 entry = round.matrix[8 * scatterBits(quarter / 2 * 4 + lane / 8, order) +
                                            scatterBits(quarter % 2 * 4 + lane % 4, order)];
      fragments.push_back(hasBit(lane, 2) ? complex128(entry.imag(), entry.real())
                                          : std::conj(entry));
    }
    return mixes(round, order[2]);
  }

  void encodeRound(const Round& round, const GpuHolding& holding, bool mixesBlock) {
    std::vector<int> id = holding.thread;
    id.insert(id.end(), outer_.begin(), outer_.end());
    const std::vector<int> targets = {holding.thread[0], holding.thread[1], holding.block[0]};
    GpuRound record{slotsOf(holding), mixesBlock ? 3 : 2};
    std::vector<GpuTerm<double>> terms;
    for (const Term& term : round.terms) {
      CHECK_EQ(term.mask & pass_.zeros, 0U);
      const uint64_t own = gatherBits(term.mask, targets);
      if (countBits(term.mask) == 2 && countBits(own) == 1 &&
          std::abs(term.factor + 1.0) < kRounding) {
        record.signs[lowestBit(own)] ^= gatherBits(term.mask & ~maskOf(targets), id);
      } else {
        terms.push_back({static_cast<unsigned>(gatherBits(term.mask, id)), hasBit(own, 2) ? 1 : 0,
                         term.factor.real(), term.factor.imag()});
      }
    }
    record.terms = static_cast<int>(terms.size());
    append(record);
    for (const GpuTerm<double>& term : terms) append(term);
  }

  const TilePass& pass_;
  uint64_t tile_;
  /// The positions that number the tiles.
  std::vector<int> outer_;
  std::vector<GpuLaunch> launches_;
};

}  // namespace

std::vector<GpuLaunch> encodeRounds(const Plan& plan, const TilePass& pass,
                                    const std::vector<Round>& rounds,
                                    std::vector<complex128>& fragments) {
  return RoundEncoder(plan, pass).encode(rounds, fragments);
}

}  // namespace paddle
