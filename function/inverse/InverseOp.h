// BatchMatrixInverse, BatchMatrixDet and BatchMatrixInvDet, for matrices of up to 3 x 3.
#pragma once

#include "paddle/function/Schema.h"
#include "paddle/math/Workspace.h"
#include "paddle/math/base/Loops.h"

namespace paddle {

struct SmallMatrices {
  /// Null for a result that the function lacks.
  void* data = nullptr;
  int64_t rowStride = 0;
  int64_t colStride = 0;
};

struct InverseProblem {
  ValueType type;
  int side;
  SmallMatrices input;
  SmallMatrices inverse;
  void* determinant = nullptr;
  /// Its strides are those of the three above.
  Loops batch;
};

class InverseOp {
 public:
  InverseOp(bool inverts, bool determines);

  const FunctionSchema& schema() const { return *schema_; }
  void configure(const FuncConfig& /*config*/) {}
  InverseProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const InverseProblem& problem);
  static void reference(const InverseProblem& problem);
  static void cpu(const InverseProblem& problem, Workspace& workspace);
  static void gpu(const InverseProblem& problem, Workspace& workspace);
  static std::vector<Case> cases(bool inverts, bool determines);

 private:
  bool inverts_;
  bool determines_;
  std::shared_ptr<const FunctionSchema> schema_;
};

/// Random matrices for the sweep, which are far from singular and not symmetric.
Array dominantMatrices(ValueType type, const TensorShape& shape, Random& random);

/// Why the outputs are not the inverses or determinants, or else nothing. All are on the host.
std::string faultInInverses(const BufferArgs& inputs, const BufferArgs& outputs);

}  // namespace paddle
