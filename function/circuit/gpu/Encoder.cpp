#include "paddle/function/circuit/gpu/Encoder.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/gpu/Exchange.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

using Holding = GpuHolding;

bool isRealFactor(const PhaseFactor& factor) {
  const auto isReal = [](complex128 z) {
    return std::abs(z.imag()) <= kRounding * std::abs(z.real());
  };
  return isReal(factor.constant) &&
         std::all_of(factor.terms.begin(), factor.terms.end(),
                     [&](const Term& term) { return term.angle < 0 && isReal(term.factor); });
}

int pairNumberOf(unsigned bits) {
  return pairNumber(lowestBit(bits), lowestBit(bits & (bits - 1)));
}

int phaseCode(unsigned mask) {
  if (countBits(mask) == 2) return kCodePhase2 + pairNumberOf(mask);
  return countBits(mask) == 1 ? kCodePhase1 + lowestBit(mask) : kCodeAnyPhase;
}

// LU of a 4 x 4 matrix, which returns its row swaps. They cost time, so a fair pivot stays.
template <class T>
unsigned factorInPlace(T* m) {
  unsigned swaps = 0;
  for (int k = 0; k < 3; ++k) {
    int best = k;
    for (int row = k + 1; row < 4; ++row) {
      if (std::abs(m[4 * row + k]) > std::abs(m[4 * best + k])) best = row;
    }
    if (4 * std::abs(m[5 * k]) < std::abs(m[4 * best + k])) {
      std::swap_ranges(m + 4 * k, m + 4 * k + 4, m + 4 * best);
      swaps |= 1U << (4 * k + best);
    }
    for (int row = k + 1; row < 4 && m[5 * k] != T(); ++row) {
      m[4 * row + k] /= m[5 * k];
      for (int col = k + 1; col < 4; ++col) m[4 * row + col] -= m[4 * row + k] * m[4 * k + col];
    }
  }
  return swaps;
}

template <class T>
class Encoder {
  using R = PartOf<T>;
  using Sizes = GpuTileSizes<T>;

 public:
  Encoder(const Plan& plan, bool hasSpareShared) : plan_(plan), hasSpareShared_(hasSpareShared) {}

  std::vector<GpuLaunch> encode(const TilePass& pass) && {
    launches_.push_back({pass.tile});
    launches_.back().zeros = pass.zeros;
    std::array<int, 64> storeTo{};
    for (size_t j = 0; j < pass.tile.size(); ++j) storeTo[pass.tile[j]] = pass.storeTo[j];
    for (const Stage& stage : pass.stages) {
      // Neighbouring threads must load, and in the end store, neighbouring amplitudes.
      Holding next{listBits(maskOf(pass.tile) & ~maskOf(stage.block)), stage.block};
      if (&stage == &pass.stages.front()) {
        launches_.back().load = next;
      } else {
        std::sort(next.thread.begin(), next.thread.end(),
                  [&](int a, int b) { return storeTo[a] < storeTo[b]; });
        encodeExchange(next, stage.flips);
      }
      holding_ = std::move(next);
      id_ = holding_.thread;
      for (const int position : BitsOf(lowBits(plan_.qubits) & ~maskOf(pass.tile) & ~pass.zeros))
        id_.push_back(position);
      for (const BlockOp& op : stage.ops) encodeOp(op);
    }
    for (std::vector<int>* positions : {&holding_.thread, &holding_.block}) {
      for (int& position : *positions) position = storeTo[position];
    }
    endLaunch();
    return std::move(launches_);
  }

 private:
  template <class Record>
  static void append(std::vector<char>& to, const Record* records, size_t count = 1) {
    const auto* bytes = reinterpret_cast<const char*>(records);
    to.insert(to.end(), bytes, bytes + count * sizeof(Record));
  }

  void endShears() {
    const GpuShear<R> end{kShearCodeEnd};
    if (std::exchange(inShears_, false)) append(launches_.back().records, &end);
  }

  void endLaunch() {
    endShears();
    const GpuOp<R> end{kCodeEnd};
    append(launches_.back().records, &end);
    launches_.back().store = holding_;
  }

  // If the launch is full, it stores the blocks as they are, and another goes on from there.
  void makeRoom(size_t bytes) {
    if (launches_.back().bytes() + bytes + sizeof(GpuShear<R>) + sizeof(GpuOp<R>) <= kRecordBytes)
      return;
    endLaunch();
    launches_.push_back(
        {launches_.back().tile, holding_, {}, {}, GpuForm::kLean, launches_.back().zeros});
  }

  template <class... Data>
  void write(const GpuOp<R>& op, const std::vector<Data>&... data) {
    endShears();
    makeRoom((sizeof(op) + ... + (data.size() * sizeof(Data))));
    if (op.code >= kCodeSingle && op.code < kCodePair) launches_.back().form = GpuForm::kFull;
    append(launches_.back().records, &op);
    (append(launches_.back().records, data.data(), data.size()), ...);
  }

  void write(const GpuShear<R>& shear) {
    makeRoom(sizeof(GpuOp<R>) + sizeof(shear));
    if (!inShears_) write(GpuOp<R>{kCodeShears});
    inShears_ = true;
    append(launches_.back().records, &shear);
  }

  // Takes the record's constant and those of the terms that read only the tile's number, if there
  // are enough of them.
  void moveToTileFactor(GpuOp<R>& record, std::vector<GpuTerm<R>>& terms) {
    constexpr ptrdiff_t kLeastTerms = 3;
    const auto staysHere = [](const GpuTerm<R>& term) {
      return term.angle >= 0 || (term.mask & lowBits(Sizes::kThreadBits)) != 0;
    };
    if (!hasSpareShared_ || holding_.thread.size() < Sizes::kThreadBits ||
        std::count_if(terms.begin(), terms.end(), std::not_fn(staysHere)) < kLeastTerms)
      return;
    endShears();
    makeRoom(sizeof(record) + (terms.size() + 1) * sizeof(GpuTerm<R>));
    GpuLaunch& launch = launches_.back();
    if (launch.tileFactors == kMaxTileFactors) return;
    std::vector<char>& shortest =
        *std::min_element(launch.tileTerms.begin(), launch.tileTerms.end(),
                          [](const auto& a, const auto& b) { return a.size() < b.size(); });
    const auto moved = std::stable_partition(terms.begin(), terms.end(), staysHere);
    const GpuTerm<R> last{0, launch.tileFactors++, record.re, record.im};
    append(shortest, &*moved, terms.end() - moved);
    append(shortest, &last);
    record.terms += (launch.tileFactors << kSlotShift) - static_cast<int>(terms.end() - moved);
    terms.erase(moved, terms.end());
  }

  void noteAngle(int angle) {
    if (angle >= 0) launches_.back().angles.push_back(angle);
  }

  void encodeExchange(const Holding& next, const std::vector<FlipOp>& flips) {
    EncodedExchange exchange =
        paddle::encodeExchange(launches_.back().tile, holding_, next, flips,
                               {sizeof(T), Sizes::kBlockBits, Sizes::kLowBits});
    for (size_t i = 0; i < exchange.flips.size(); ++i)
      exchange.flips[i].outer = idMask(exchange.outerPositions[i]);
    const int others = static_cast<int>(exchange.flips.size()) - exchange.offsets;
    write(GpuOp<R>{kCodeExchange, exchange.offsets, 0, others}, std::vector{exchange.addresses},
          exchange.flips);
    if (others > 0) launches_.back().form = GpuForm::kFull;
  }

  void encodePair(const PairOp& op) {
    const int code = kCodePair + pairNumberOf(op.targets);
    std::vector<T> entries(16);
    GaussMatrix<R> gauss{};
    for (int at = 0; at < 16; ++at) {
      const complex128 entry = plan_.numbers[op.matrix + at];
      entries[at] = T(entry);
      gauss.im[at] = static_cast<R>(entry.imag());
      gauss.reMinusIm[at] = static_cast<R>(entry.real() - gauss.im[at]);
      gauss.rePlusIm[at] = static_cast<R>(entry.real() + gauss.im[at]);
    }
    if (!kFactorsPairs<R>) return write({code}, std::vector{gauss});
    const unsigned swaps = factorInPlace(entries.data());
    write({code, 0, 0, static_cast<int>(swaps)}, entries);
  }

  unsigned idMask(uint64_t positions) const {
    CHECK_EQ(positions & launches_.back().zeros, 0U);
    return static_cast<unsigned>(gatherBits(positions, id_));
  }

  // A record that has yet to get its factor.
  static GpuOp<R> headOf(int code, int detail, double cosine = 1, double sine = 0) {
    return {code, 0, 0, detail, 1, 0, static_cast<R>(cosine), static_cast<R>(sine)};
  }

  static GpuOp<R> phaseHead(unsigned mask) {
    return headOf(phaseCode(mask), static_cast<int>(mask));
  }

  void encodeScaledShear(const ScaledShearOp& op) {
    for (const int partner : BitsOf(op.partners))
      write(GpuShear<R>{kShearCodeCz + pairNumberOf(op.target | 1U << partner)});
    const complex128 product = op.before * op.after;
    const double part = op.product == ScaledShearOp::kRealPartOne ? product.imag() : product.real();
    const double ofB = op.product <= ScaledShearOp::kReal ? op.before.real() : 1 / op.after;
    write(GpuShear<R>{4 * lowestBit(op.target) + op.product, idMask(op.signs), static_cast<R>(part),
                      static_cast<R>(op.tangent * ofB), static_cast<R>(op.tangent * op.after)});
  }

  void encodeParity(const ParityOp& op) {
    GpuParity parity{idMask(op.otherParity), 0};
    for (unsigned i = 0; i < 1U << Sizes::kBlockBits; ++i)
      parity.odd |= countBits(i & op.parity) % 2 << i;
    const T value(op.phase.factor);
    const std::vector<GpuTerm<R>> term = {
        {idMask(op.phase.mask), op.phase.angle, value.real(), value.imag()}};
    GpuOp<R> head = headOf(kCodeParity, static_cast<int>(op.mask));
    head.terms = op.phase.angle < 0 ? 1 : 1 << kTermBits;
    write(head, term, std::vector{parity});
    noteAngle(op.phase.angle);
  }

  void encodeMatrix(int code, unsigned targets, unsigned blockControls, uint64_t otherControls,
                    const complex128* matrix) {
    write({code, 0, idMask(otherControls),
           static_cast<int>(blockControls | (code >= kCodeDense ? targets << kTermBits : 0))},
          std::vector<T>(matrix, matrix + (1 << 2 * countBits(targets))));
  }

  // The factor multiplies where all of `mask` are 1. Terms for which one record has no room go
  // ahead of it as phases.
  void encodeWithFactor(const GpuOp<R>& head, unsigned mask, const PhaseFactor& factor) {
    constexpr size_t kMaxTerms = 64;
    int counts = 0;
    unsigned signs = 0;
    std::vector<GpuTerm<R>> terms;
    const auto finish = [&](GpuOp<R> record, T constant) {
      std::stable_partition(terms.begin(), terms.end(),
                            [](const GpuTerm<R>& term) { return term.angle < 0; });
      record.terms = std::exchange(counts, 0);
      record.idMask = std::exchange(signs, 0);
      record.re = constant.real();
      record.im = constant.imag();
      moveToTileFactor(record, terms);
      write(record, terms);
      for (const GpuTerm<R>& term : std::exchange(terms, {})) noteAngle(term.angle);
    };
    for (const Term& term : factor.terms) {
      if (terms.size() == kMaxTerms) finish(phaseHead(mask), 1);
      if (term.angle < 0 && countBits(term.mask) == 1 && std::abs(term.factor + 1.0) < kRounding) {
        signs ^= idMask(term.mask);
        continue;
      }
      const T value(term.factor);
      terms.push_back({idMask(term.mask), term.angle, value.real(), value.imag()});
      counts += term.angle < 0 ? 1 : 1 << kTermBits;
    }
    finish(head, T(factor.constant));
  }

  void encodeOp(const BlockOp& blockOp) {
    match(
        blockOp,
        [&](const PhaseOp& op) { encodeWithFactor(phaseHead(op.mask), op.mask, op.factor); },
        [&](const ShearOp& op) {
          const int code = isRealFactor(op.factor) ? kCodeRealShear : kCodeShear;
          encodeWithFactor(headOf(code + lowestBit(op.target), -1, 1, op.tangent), op.target,
                           op.factor);
        },
        [&](const ScaledShearOp& op) { encodeScaledShear(op); },
        [&](const RotationOp& op) {
          const int code = isRealFactor(op.factor) ? kCodeRealRotation : kCodeRotation;
          encodeWithFactor(headOf(code + lowestBit(op.target), op.angle, op.cosine, op.sine),
                           op.target, op.factor);
          noteAngle(op.angle);
        },
        [&](const SingleOp& op) {
          encodeMatrix(kCodeSingle + lowestBit(op.target), op.target, op.blockControls,
                       op.otherControls, plan_.numbers.data() + op.matrix);
        },
        [&](const PairOp& op) { encodePair(op); }, [&](const ParityOp& op) { encodeParity(op); },
        [&](const FlipOp& op) {
          constexpr complex128 kX[] = {0, 1, 1, 0};
          encodeMatrix(kCodeSingle + lowestBit(op.target), op.target, op.controls, op.otherControls,
                       kX);
        },
        [&](const DenseOp& op) {
          encodeMatrix(kCodeDense + countBits(op.targets) - 2, op.targets, op.blockControls,
                       op.otherControls, plan_.numbers.data() + op.matrix);
        });
  }

  const Plan& plan_;
  bool hasSpareShared_;
  /// Whether the last record is a GpuShear, after which their end is yet to come.
  bool inShears_ = false;
  std::vector<GpuLaunch> launches_;
  Holding holding_;
  /// In the current stage, the position of each bit of a thread's id.
  std::vector<int> id_;
};

}  // namespace

std::vector<GpuLaunch> encodePass(const Plan& plan, const TilePass& pass, ValueType type,
                                  size_t sharedBytes) {
  return visitTypeAmong<complex64, complex128>(type, [&](auto zero) {
    const size_t needed =
        sizeof(zero) * (bit(static_cast<int>(pass.tile.size())) + kMaxTileFactors);
    return Encoder<decltype(zero)>(plan, needed <= sharedBytes).encode(pass);
  });
}

}  // namespace paddle
