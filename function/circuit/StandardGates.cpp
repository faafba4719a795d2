#include "paddle/function/circuit/StandardGates.h"

#include <cmath>
#include <unordered_map>

#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {

using Numbers = std::vector<complex128>;

// Writes the parts of one gate. Targets are numbered from 0, after the gate's plain controls, and
// `when` is a set of them that must be 1 as well.
class GateWriter {
 public:
  const Angle* angles;
  const int* targets;
  uint64_t controls;
  std::vector<CircuitGate>& out;

  void matrix(Numbers numbers, int target = 0, uint64_t when = 0) {
    out.push_back({{targets[target]}, controlsAnd(when), MatrixGate{std::move(numbers)}});
  }

  void pair(const Numbers& numbers) {
    out.push_back({{targets[0], targets[1]}, controls, MatrixGate{numbers}});
  }

  void phase(const Angle& angle, uint64_t when) {
    if (angle.isNumber() && angle.number() == 0) return;
    out.push_back({{}, controlsAnd(when), PhaseGate{angle}});
  }

  void u(const Angle& theta, const Angle& phi, const Angle& lambda) {
    if (theta.isNumber() && phi.isNumber() && lambda.isNumber()) {
      const double c = std::cos(theta.number() / 2);
      const double s = std::sin(theta.number() / 2);
      const complex128 p = std::polar(1.0, phi.number());
      const complex128 l = std::polar(1.0, lambda.number());
      return matrix({c, -l * s, p * s, p * l * c});
    }
    phase(lambda, 1);
    if (theta.isNumber()) {
      u(theta, 0, 0);
    } else {
      out.push_back({{targets[0]}, controls, RotationGate{theta}});
    }
    phase(phi, 1);
  }

  // exp(-i angle PP / 2), where `toZ` turns P into Z.
  void twoPaulis(const Numbers& toZ) {
    const Numbers back = {std::conj(toZ[0]), std::conj(toZ[2]), std::conj(toZ[1]),
                          std::conj(toZ[3])};
    for (const int target : {0, 1}) matrix(toZ, target);
    zz();
    for (const int target : {0, 1}) matrix(back, target);
  }

  void zz() {
    phase(angles[0] / -2, 0);
    phase(angles[0], 1);
    phase(angles[0], 2);
    phase(-2 * angles[0], 3);
  }

 private:
  uint64_t controlsAnd(uint64_t when) const {
    uint64_t mask = controls;
    for (const int target : BitsOf(when)) mask |= bit(targets[target]);
    return mask;
  }
};

namespace {

constexpr complex128 kI(0, 1);

Numbers xMatrix() { return {0, 1, 1, 0}; }
Numbers zMatrix() { return {1, 0, 0, -1}; }
Numbers hMatrix() { return {M_SQRT1_2, M_SQRT1_2, M_SQRT1_2, -M_SQRT1_2}; }
Numbers rootOfX(double sign) {
  const complex128 plus(0.5, 0.5 * sign);
  return {plus, std::conj(plus), std::conj(plus), plus};
}
Numbers swapping(complex128 moved, complex128 last) {
  return {1, 0, 0, 0, /**/ 0, 0, moved, 0, /**/ 0, moved, 0, 0, /**/ 0, 0, 0, last};
}

void nothing(GateWriter& /*w*/) {}
void x(GateWriter& w) { w.matrix(xMatrix()); }
void y(GateWriter& w) { w.matrix({0, -kI, kI, 0}); }
void z(GateWriter& w) { w.matrix(zMatrix()); }
void h(GateWriter& w) { w.matrix(hMatrix()); }
void sx(GateWriter& w) { w.matrix(rootOfX(1)); }
void sxdg(GateWriter& w) { w.matrix(rootOfX(-1)); }
void p(GateWriter& w) { w.phase(w.angles[0], 1); }
void u(GateWriter& w) { w.u(w.angles[0], w.angles[1], w.angles[2]); }
void rx(GateWriter& w) { w.u(w.angles[0], -M_PI_2, M_PI_2); }
void ry(GateWriter& w) { w.u(w.angles[0], 0, 0); }

void rz(GateWriter& w) {
  w.phase(w.angles[0] / -2, 0);
  w.phase(w.angles[0], 1);
}

void cu(GateWriter& w) {
  w.phase(w.angles[3], 0);
  u(w);
}

void swap(GateWriter& w) { w.pair(swapping(1, 1)); }

// Z on the last qubit, and then iX on it if the one before is 1, which together make Y.
void rccx(GateWriter& w) {
  w.matrix(zMatrix(), 1);
  w.matrix({0, kI, kI, 0}, 1, 1);
}

void rc3x(GateWriter& w) {
  w.matrix({kI, 0, 0, -kI}, 1);
  w.matrix({0, kI, kI, 0}, 1, 1);
}

void s(GateWriter& w) { w.matrix({1, 0, 0, kI}); }
void sdg(GateWriter& w) { w.matrix({1, 0, 0, -kI}); }
void r(GateWriter& w) { w.u(w.angles[0], w.angles[1] - M_PI_2, M_PI_2 - w.angles[1]); }

void dcx(GateWriter& w) {
  w.matrix(xMatrix(), 1, 1);
  w.matrix(xMatrix(), 0, 2);
}

void ecr(GateWriter& w) {
  const complex128 a = M_SQRT1_2;
  const complex128 b = kI * M_SQRT1_2;
  w.pair({0, a, 0, b, /**/ a, 0, -b, 0, /**/ 0, b, 0, a, /**/ -b, 0, a, 0});
}

void rzx(GateWriter& w) {
  w.matrix(hMatrix(), 1);
  w.zz();
  w.matrix(hMatrix(), 1);
}

// A rotation between 01 and 10, or between 00 and 11. Between the two X, each of those pairs
// differs in the first qubit alone, and the second qubit tells the pairs apart.
void exchangeBy(GateWriter& w, bool equalBits) {
  const Angle phi = (equalBits ? w.angles[1] : -w.angles[1]) - M_PI_2;
  GateWriter inner{w.angles, w.targets, w.controls | bit(w.targets[1]), w.out};
  w.matrix(xMatrix(), 1, 1);
  if (equalBits) w.matrix(xMatrix(), 1);
  inner.u(w.angles[0], phi, -phi);
  if (equalBits) w.matrix(xMatrix(), 1);
  w.matrix(xMatrix(), 1, 1);
}

std::vector<StandardGate> makeTable() {
  return {
      {"U", 3, 0, 1, true, u},
      {"CX", 0, 1, 1, true, x},
      {"u3", 3, 0, 1, true, u},
      {"u2", 2, 0, 1, true, [](GateWriter& w) { w.u(M_PI_2, w.angles[0], w.angles[1]); }},
      {"u1", 1, 0, 1, true, p},
      {"cx", 0, 1, 1, true, x},
      {"id", 0, 0, 1, true, nothing},
      {"x", 0, 0, 1, true, x},
      {"y", 0, 0, 1, true, y},
      {"z", 0, 0, 1, true, z},
      {"h", 0, 0, 1, true, h},
      {"s", 0, 0, 1, true, s},
      {"sdg", 0, 0, 1, true, sdg},
      {"t", 0, 0, 1, true, [](GateWriter& w) { w.phase(M_PI_4, 1); }},
      {"tdg", 0, 0, 1, true, [](GateWriter& w) { w.phase(-M_PI_4, 1); }},
      {"rx", 1, 0, 1, true, rx},
      {"ry", 1, 0, 1, true, ry},
      {"rz", 1, 0, 1, true, rz},
      {"cz", 0, 1, 1, true, z},
      {"cy", 0, 1, 1, true, y},
      {"ch", 0, 1, 1, true, h},
      {"ccx", 0, 2, 1, true, x},
      {"crz", 1, 1, 1, true, rz},
      {"cu1", 1, 1, 1, true, p},
      {"cu3", 3, 1, 1, true, u},
      // Qiskit's additions.
      {"u", 3, 0, 1, false, u},
      {"p", 1, 0, 1, false, p},
      {"u0", 1, 0, 1, false, nothing},
      {"sx", 0, 0, 1, false, sx},
      {"sxdg", 0, 0, 1, false, sxdg},
      {"swap", 0, 0, 2, false, swap},
      {"csx", 0, 1, 1, false, sx},
      {"crx", 1, 1, 1, false, rx},
      {"cry", 1, 1, 1, false, ry},
      {"cp", 1, 1, 1, false, p},
      {"rxx", 1, 0, 2, false, [](GateWriter& w) { w.twoPaulis(hMatrix()); }},
      {"rzz", 1, 0, 2, false, [](GateWriter& w) { w.zz(); }},
      {"cu", 4, 1, 1, false, cu},
      {"cswap", 0, 1, 2, false, swap},
      {"rccx", 0, 1, 2, false, rccx},
      {"rc3x", 0, 2, 2, false, rc3x},
      {"c3x", 0, 3, 1, false, x},
      {"c3sqrtx", 0, 3, 1, false, sx},
      {"c4x", 0, 4, 1, false, x},
      // The rest of Qiskit's standard gates.
      {"r", 2, 0, 1, false, r},
      {"cs", 0, 1, 1, false, s},
      {"csdg", 0, 1, 1, false, sdg},
      {"dcx", 0, 0, 2, false, dcx},
      {"ecr", 0, 0, 2, false, ecr},
      {"rzx", 1, 0, 2, false, rzx},
      {"xx_plus_yy", 2, 0, 2, false, [](GateWriter& w) { exchangeBy(w, false); }},
      {"xx_minus_yy", 2, 0, 2, false, [](GateWriter& w) { exchangeBy(w, true); }},
      // OpenQASM 3's.
      {"phase", 1, 0, 1, false, p},
      {"cphase", 1, 1, 1, false, p},
      {"gphase", 1, 0, 0, false, [](GateWriter& w) { w.phase(w.angles[0], 0); }},
      // Qibo's.
      {"iswap", 0, 0, 2, false, [](GateWriter& w) { w.pair(swapping(kI, 1)); }},
      {"fswap", 0, 0, 2, false, [](GateWriter& w) { w.pair(swapping(1, -1)); }},
      {"ryy", 1, 0, 2, false, [](GateWriter& w) { w.twoPaulis(rootOfX(1)); }},
      {"ccz", 0, 2, 1, false, z},
      {"csxdg", 0, 1, 1, false, sxdg},
  };
}

const std::vector<StandardGate>& table() {
  return lasting([] { return makeTable(); });
}

}  // namespace

void StandardGate::checkCounts(size_t givenQubits, size_t givenAngles) const {
  if (givenQubits != qubits() || givenAngles != angles) {
    fail("{} takes {} qubits and {} angles, but got {} and {}", name, qubits(), angles, givenQubits,
         givenAngles);
  }
}

void StandardGate::expand(const std::vector<int>& onQubits, const std::vector<Angle>& withAngles,
                          uint64_t moreControls, std::vector<CircuitGate>& out) const {
  for (size_t i = 0; i < controls; ++i) moreControls |= bit(onQubits[i]);
  GateWriter writer{withAngles.data(), onQubits.data() + controls, moreControls, out};
  write(writer);
}

const StandardGate* findStandardGate(std::string_view name) {
  const auto& byName = lasting([] {
    std::unordered_map<std::string_view, const StandardGate*> map;
    for (const StandardGate& gate : table()) map[gate.name] = &gate;
    return map;
  });
  const auto found = byName.find(name);
  return found == byName.end() ? nullptr : found->second;
}

std::vector<std::string> standardGateNames() {
  std::vector<std::string> names;
  for (const StandardGate& gate : table()) names.emplace_back(gate.name);
  return names;
}

}  // namespace paddle
