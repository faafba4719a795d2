#include <algorithm>
#include <array>
#include <utility>

#include "paddle/function/circuit/CircuitGpu.h"
#include "paddle/math/Bits.h"
#include "paddle/math/Cuda.h"

namespace paddle {
namespace {

using Holding = GpuHolding;

// What the rounding of an angle such as pi leaves in a factor.
constexpr double kRounding = 1e-15;

bool hasRealFactor(const BlockOp& op) {
  const auto isReal = [](complex128 z) {
    return std::abs(z.imag()) <= kRounding * std::abs(z.real());
  };
  return isReal(op.factor) && std::all_of(op.terms.begin(), op.terms.end(), [&](const Term& term) {
           return term.angle < 0 && isReal(term.factor);
         });
}

int codeOf(const BlockOp& op) {
  const unsigned bits = op.kind == BlockOp::kPhase ? op.blockMask : op.targets;
  if (countBits(bits) == 2) {
    return (op.kind == BlockOp::kPhase ? kCodePhase2 : kCodePair) +
           pairNumber(lowestBit(bits), lowestBit(bits & (bits - 1)));
  }
  if (countBits(bits) != 1) return kCodeAnyPhase;
  const bool real = hasRealFactor(op);
  const std::array<int, 4> byKind = {kCodePhase1, real ? kCodeRealShear : kCodeShear,
                                     real ? kCodeRealRotation : kCodeRotation, kCodeSingle};
  return byKind[op.kind] + lowestBit(bits);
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
  Encoder(const Plan& plan, std::vector<GpuLaunch>& launches) : plan_(plan), launches_(launches) {}

  void encode(const Pass& pass) {
    launches_.push_back({&pass});
    if (!pass.wide.targets.empty()) return;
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
        write({kCodeExchange}, std::vector{exchangeOf(holding_, next)});
      }
      holding_ = std::move(next);
      id_ = holding_.thread;
      for (const int position : BitsOf(lowBits(plan_.qubits) & ~maskOf(pass.tile)))
        id_.push_back(position);
      for (const BlockOp& op : stage.ops) encodeOp(op);
    }
    for (std::vector<int>* positions : {&holding_.thread, &holding_.block}) {
      for (int& position : *positions) position = storeTo[position];
    }
    endLaunch();
  }

 private:
  template <class Record>
  void append(const Record* records, size_t count) {
    const auto* bytes = reinterpret_cast<const char*>(records);
    launches_.back().records.insert(launches_.back().records.end(), bytes,
                                    bytes + count * sizeof(Record));
  }

  void endLaunch() {
    const GpuOp<R> end{kCodeEnd};
    append(&end, 1);
    launches_.back().store = holding_;
  }

  // If the launch is full, it stores the blocks as they are, and another goes on from there.
  template <class Data>
  void write(const GpuOp<R>& op, const std::vector<Data>& data) {
    if (launches_.back().records.size() + 2 * sizeof(op) + data.size() * sizeof(Data) >
        gpuRecordBytes()) {
      endLaunch();
      launches_.push_back({launches_.back().pass, holding_});
    }
    if (op.code >= kCodeSingle && op.code < kCodePair) launches_.back().form = GpuForm::kFull;
    append(&op, 1);
    append(data.data(), data.size());
  }

  // Lays the tile out so that neither side has a bank conflict: on each, the lowest bits of a
  // thread's number must choose the bank. A bit that is so on one side only shares its bank bit
  // with one that is so on the other.
  static GpuExchange exchangeOf(const Holding& from, const Holding& to) {
    const auto lowest = [](const Holding& holding) {
      const auto count = std::min<ptrdiff_t>(Sizes::kLowBits, holding.thread.size());
      return maskOf({holding.thread.begin(), holding.thread.begin() + count});
    };
    std::array<unsigned, 64> address{};
    unsigned next = sizeof(T);
    const uint64_t rest = (maskOf(from.thread) | maskOf(from.block)) & ~lowest(from);
    for (const uint64_t positions : {lowest(from), rest}) {
      for (const int position : BitsOf(positions))
        address[position] = std::exchange(next, 2 * next);
    }
    BitsOf partner(lowest(from) & ~lowest(to));
    for (const int position : BitsOf(lowest(to) & ~lowest(from))) {
      address[position] |= address[*partner];
      ++partner;
    }

    GpuExchange exchange{};
    for (size_t j = 0; j < from.block.size(); ++j) {
      exchange.ofBlockBit[j] = address[from.block[j]] | address[to.block[j]] << 16;
    }
    for (size_t j = 0; j < from.thread.size(); ++j) {
      exchange.ofThreadBit[j] = address[from.thread[j]] | address[to.thread[j]] << 16;
    }
    return exchange;
  }

  void encodePair(const BlockOp& op) {
    std::vector<T> entries(16);
    GaussMatrix<R> gauss{};
    for (int at = 0; at < 16; ++at) {
      const complex128 entry = plan_.numbers[op.matrix + at];
      entries[at] = T(entry);
      gauss.im[at] = static_cast<R>(entry.imag());
      gauss.reMinusIm[at] = static_cast<R>(entry.real() - gauss.im[at]);
      gauss.rePlusIm[at] = static_cast<R>(entry.real() + gauss.im[at]);
    }
    if (!kFactorsPairs<R>) return write({codeOf(op)}, std::vector{gauss});
    const unsigned swaps = factorInPlace(entries.data());
    write({codeOf(op), 0, 0, static_cast<int>(swaps)}, entries);
  }

  unsigned idMask(uint64_t positions) const {
    return static_cast<unsigned>(gatherBits(positions, id_));
  }

  void encodeWithFactor(const BlockOp& op) {
    constexpr size_t kMaxTerms = 64;
    GpuOp<R> record{};
    std::vector<GpuTerm<R>> terms;
    const auto finish = [&](const BlockOp& whole) {
      std::stable_partition(terms.begin(), terms.end(),
                            [](const GpuTerm<R>& term) { return term.angle < 0; });
      const int detail =
          whole.kind == BlockOp::kPhase ? static_cast<int>(whole.blockMask) : whole.angle;
      const T factor(whole.factor);
      write({codeOf(whole), record.terms, record.idMask, detail, factor.real(), factor.imag(),
             static_cast<R>(whole.cosine), static_cast<R>(whole.sine)},
            std::exchange(terms, {}));
      record = {};
    };
    for (const Term& term : op.terms) {
      if (terms.size() == kMaxTerms) finish({BlockOp::kPhase, 0, op.blockMask | op.targets});
      if (term.angle < 0 && countBits(term.mask) == 1 && std::abs(term.factor + 1.0) < kRounding) {
        record.idMask ^= idMask(term.mask);
        continue;
      }
      const T factor(term.factor);
      terms.push_back({idMask(term.mask), term.angle, factor.real(), factor.imag()});
      record.terms += term.angle < 0 ? 1 : 1 << kTermBits;
    }
    finish(op);
  }

  void encodeOp(const BlockOp& op) {
    if (op.kind == BlockOp::kPair) return encodePair(op);
    if (op.kind != BlockOp::kSingle) return encodeWithFactor(op);
    const complex128* matrix = plan_.numbers.data() + op.matrix;
    write({codeOf(op), 0, idMask(op.controls), static_cast<int>(op.blockMask)},
          std::vector<T>(matrix, matrix + 4));
  }

  const Plan& plan_;
  std::vector<GpuLaunch>& launches_;
  Holding holding_;
  /// In the current stage, the position of each bit of a thread's id.
  std::vector<int> id_;
};

}  // namespace

GpuProgram::GpuProgram(const Plan& plan, ValueType type) {
  visitTypeAmong<complex64, complex128>(type, [&](auto zero) {
    for (const Pass& pass : plan.passes) Encoder<decltype(zero)>(plan, launches).encode(pass);
  });
  if (plan.angles.empty()) return;
  std::vector<AngleOp> code;
  std::vector<int64_t> starts = {0};
  for (const Angle& angle : plan.angles) {
    code.insert(code.end(), angle.ops().begin(), angle.ops().end());
    starts.push_back(static_cast<int64_t>(code.size()));
  }
  angleOps = uploadRecords(code);
  angleStarts = uploadRecords(starts);
}

}  // namespace paddle
