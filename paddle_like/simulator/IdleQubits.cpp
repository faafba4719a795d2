#include "paddle_like/simulator/IdleQubits.h"

#include <algorithm>

#include "paddle/function/measure/Observables.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {

std::string checkedObservables(const Program& program, const std::string& text) {
  const auto check = [](size_t qubit, size_t qubits) {
    if (qubit >= qubits)
      fail("the observables name qubit {}, but the circuit has {} qubits", qubit, qubits);
  };
  if (!program.labels) {
    if (const uint64_t named = Observables(text).qubits(); named != 0)
      check(listBits(named).back(), program.qubits);
    return text;
  }
  const QubitLabels& labels = *program.labels;
  return renumberObservables(text, [&](size_t qubit) -> std::optional<int> {
    check(qubit, labels.declared);
    const auto found = std::lower_bound(labels.kept.begin(), labels.kept.end(), qubit);
    if (found == labels.kept.end() || *found != qubit) return std::nullopt;
    return static_cast<int>(found - labels.kept.begin());
  });
}

}  // namespace paddle
