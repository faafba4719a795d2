#include "RowDot.h"

template <class T, class Sum = T>
void onCpu(const KernelCall& call, InputView<T, 3> a, InputView<T, 3> b, OutputView<T, 2> out) {
  for (size_t item = 0; item < call.batch(); ++item) {
    for (size_t i = 0; i < call.size("m"); ++i) {
      Sum sum = 0;
      for (size_t j = 0; j < a.extent(2); ++j) sum += Sum(a(item, i, j)) * b(item, i, j);
      out(item, i) = sum;
    }
  }
}

REGISTER_KERNELS("RowDot-CPU", rowDotSchema, onCpu<float>, onCpu<double>);
REGISTER_KERNELS("RowDot-REF", rowDotSchema, onCpu<float, double>, onCpu<double>);
