// FlatIndexedScatter and FlatIndexedSumGather, which move values between a mesh's nodes and its
// elements. Both are out[i] = the sum of in[positions[j]] over a range of j; a scatter's is i
// alone.
#pragma once

#include <cmath>

#include "paddle/function/Schema.h"
#include "paddle/math/HostDevice.h"
#include "paddle/math/Workspace.h"

namespace paddle {

struct StridedVector {
  void* data = nullptr;
  int64_t size = 0;
  int64_t stride = 0;

  template <class T>
  PADDLE_HOST_DEVICE T& at(int64_t i) const {
    return static_cast<T*>(data)[i * stride];
  }
};

struct IndexedProblem {
  ValueType type;
  StridedVector in;
  StridedVector positions;
  /// Empty for a scatter.
  StridedVector offsets;
  StridedVector out;

  template <class T>
  PADDLE_HOST_DEVICE void compute(int64_t i) const {
    const int64_t begin = offsets.size > 0 ? offsets.at<int32_t>(i) : i;
    const int64_t end = offsets.size > 0 ? offsets.at<int32_t>(i + 1) : i + 1;
    const bool sound = begin >= 0 && begin <= end && end <= positions.size;
    double sum = sound ? 0 : NAN;
    for (int64_t j = begin; sound && j < end; ++j) {
      const int32_t position = positions.at<int32_t>(j);
      sum += position >= 0 && position < in.size ? in.at<T>(position) : NAN;
    }
    out.at<T>(i) = static_cast<T>(sum);
  }
};

class IndexedOp {
 public:
  explicit IndexedOp(bool sums);

  const FunctionSchema& schema() const { return *schema_; }
  void configure(const FuncConfig& /*config*/) {}
  IndexedProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const IndexedProblem& problem) { return problem.positions.size; }
  static void reference(const IndexedProblem& problem);
  static void cpu(const IndexedProblem& problem, Workspace& workspace);
  static void gpu(const IndexedProblem& problem, Workspace& workspace);
  static std::vector<Case> cases(bool sums);

 private:
  std::shared_ptr<const FunctionSchema> schema_;
};

}  // namespace paddle
