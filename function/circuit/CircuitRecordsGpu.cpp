#include <algorithm>
#include <array>
#include <utility>

#include "paddle/function/circuit/CircuitGpu.h"
#include "paddle/math/Bits.h"
#include "paddle/math/Cuda.h"

namespace paddle {
namespace {

using Holding = GpuHolding;

int codeOf(const BlockOp& op) {
  const unsigned bits = op.kind == BlockOp::kPhase ? op.blockMask : op.targets;
  if (countBits(bits) == 2) {
    return (op.kind == BlockOp::kPhase ? kCodePhase2 : kCodePair) +
           pairNumber(lowestBit(bits), lowestBit(bits & (bits - 1)));
  }
  if (countBits(bits) != 1) return kCodeAnyPhase;
  constexpr std::array<int, 4> kByKind = {kCodePhase1, kCodeShear, kCodeRotation, kCodeSingle};
  return kByKind[op.kind] + lowestBit(bits);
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
      std::vector<int> id = holding_.thread;
      for (const int position : BitsOf(lowBits(plan_.qubits) & ~maskOf(pass.tile)))
        id.push_back(position);
      for (const BlockOp& op : stage.ops) encodeOp(op, id);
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

  void encodeOp(const BlockOp& op, const std::vector<int>& id) {
    constexpr size_t kMaxTerms = 64;
    const auto idMask = [&](uint64_t mask) { return static_cast<unsigned>(gatherBits(mask, id)); };
    if (op.kind == BlockOp::kSingle || op.kind == BlockOp::kPair) {
      const complex128* matrix = plan_.numbers.data() + op.matrix;
      std::vector<T> numbers(matrix, matrix + (op.kind == BlockOp::kPair ? 16 : 4));
      const bool factored = kFactorsPairs<R> && op.kind == BlockOp::kPair;
      const unsigned mask = factored ? factorInPlace(numbers.data()) : op.blockMask;
      return write({codeOf(op), 0, mask, static_cast<int>(idMask(op.controls))}, numbers);
    }
    std::vector<GpuTerm<R>> terms;
    for (const Term& term : op.terms) {
      if (terms.size() == kMaxTerms) {
        const BlockOp phase{BlockOp::kPhase, 0, op.blockMask | op.targets};
        write({codeOf(phase), kMaxTerms, phase.blockMask, -1, 1, 0}, std::exchange(terms, {}));
      }
      const T factor(term.factor);
      terms.push_back({idMask(term.mask), term.angle, factor.real(), factor.imag()});
    }
    const T factor(op.factor);
    write({codeOf(op), static_cast<int>(terms.size()), op.blockMask, op.angle, factor.real(),
           factor.imag(), static_cast<R>(op.cosine), static_cast<R>(op.sine)},
          terms);
  }

  const Plan& plan_;
  std::vector<GpuLaunch>& launches_;
  Holding holding_;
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
