// QR, Geqrf and Ungqr, on batches of matrices.
#pragma once

#include "paddle/function/Schema.h"
#include "paddle/math/Workspace.h"
#include "paddle/math/base/Loops.h"

namespace paddle {

enum class QrKind { kQr, kGeqrf, kUngqr };

/// One argument. A vector is one column, and a number one element.
struct QrOperand {
  /// Null if the call lacks it.
  void* data = nullptr;
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t rowStride = 0;
  int64_t colStride = 0;
  /// Only stride 0 is used.
  Loops batch;
  /// Whether an output overlaps this input, other than each matrix lying on itself.
  bool endangered = false;

  template <class T>
  T* item(size_t number) const {
    return data == nullptr ? nullptr : static_cast<T*>(data) + loopOffsets(batch, number)[0];
  }
};

struct QrProblem {
  QrKind kind;
  ValueType type;
  size_t count;
  /// A, or for Ungqr the packed form.
  QrOperand in;
  /// Q, or for Geqrf the packed form.
  QrOperand out;
  QrOperand r;
  QrOperand tau;
  QrOperand logdet;

  int64_t m() const { return in.rows; }
  /// The columns that are worked on. Ungqr takes those without a reflector as zero.
  int64_t n() const { return kind == QrKind::kUngqr ? out.cols : in.cols; }
  int64_t k() const { return std::min(m(), n()); }

  /// The same problem, with a compact copy of each endangered input.
  QrProblem withSafeInputs(Workspace& workspace) const;
};

class QrOp {
 public:
  explicit QrOp(QrKind kind) : kind_(kind) {}

  const FunctionSchema& schema() const;
  void configure(const FuncConfig& config);
  QrProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const QrProblem& problem);
  static void reference(const QrProblem& problem);
  static void cpu(const QrProblem& problem, Workspace& workspace);
  static void gpu(const QrProblem& problem, Workspace& workspace);
  static std::vector<Case> cases(QrKind kind);

 private:
  QrKind kind_;
  bool withR_ = true;
};

/// Why the outputs of QR or Geqrf are no factors of the input, or else nothing. All are on the
/// host.
std::string faultInFactors(QrKind kind, const BufferArgs& inputs, const BufferArgs& outputs);

}  // namespace paddle
