// The reference reads the same table of gates as the twins, so no comparison with it can find a
// wrong entry. This file has every gate's matrix once more, written out from its definition.
#include "paddle/function/circuit/StandardGates.h"

#include <cmath>
#include <map>
#include <numeric>

#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using std::cos;
using std::exp;
using std::sin;

// The first qubit of a gate is the low bit of a row's or a column's number.
using Rows = std::vector<std::vector<complex128>>;

struct Definition {
  size_t angles;
  Rows rows;
};

// The low `qubits` choose which matrix acts on the others. For a value without one, nothing does.
Rows chosenBy(size_t qubits, const std::map<size_t, Rows>& choices) {
  const size_t side = choices.begin()->second.size() << qubits;
  Rows rows(side, std::vector<complex128>(side));
  for (size_t row = 0; row < side; ++row) {
    const size_t value = row % (size_t{1} << qubits);
    const auto choice = choices.find(value);
    for (size_t column = value; column < side; column += size_t{1} << qubits) {
      rows[row][column] = choice != choices.end() ? choice->second[row >> qubits][column >> qubits]
                                                  : complex128(row == column ? 1 : 0);
    }
  }
  return rows;
}

// tools/tests/test_circuit_pages.py makes the tables of docs/gates.md from the calls of `define`.
std::map<std::string, Definition> definitions(double a, double b, double c, double d) {
  std::map<std::string, Definition> all;
  const auto define = [&](const char* name, size_t angles, const Rows& rows) {
    all[name] = {angles, rows};
  };
  const auto same = [&](const char* name) { return all.at(name).rows; };
  const auto controlled = [&](size_t controls, const Rows& rows) {
    return chosenBy(controls, {{(size_t{1} << controls) - 1, rows}});
  };
  const complex128 i(0, 1);
  const double pi = M_PI;
  const double r = std::sqrt(0.5);
  const double co = cos(a / 2);
  const double si = sin(a / 2);

  // ## No qubit
  define("gphase", 1, {{exp(i * a)}});

  // ## One qubit
  define("id", 0, {{1, 0}, {0, 1}});
  define("x", 0, {{0, 1}, {1, 0}});
  define("y", 0, {{0, -i}, {i, 0}});
  define("z", 0, {{1, 0}, {0, -1}});
  define("h", 0, {{r, r}, {r, -r}});
  define("s", 0, {{1, 0}, {0, i}});
  define("sdg", 0, {{1, 0}, {0, -i}});
  define("t", 0, {{1, 0}, {0, exp(i * pi / 4.0)}});
  define("tdg", 0, {{1, 0}, {0, exp(-i * pi / 4.0)}});
  define("sx", 0, {{0.5 + 0.5 * i, 0.5 - 0.5 * i}, {0.5 - 0.5 * i, 0.5 + 0.5 * i}});
  define("sxdg", 0, {{0.5 - 0.5 * i, 0.5 + 0.5 * i}, {0.5 + 0.5 * i, 0.5 - 0.5 * i}});
  define("p", 1, {{1, 0}, {0, exp(i * a)}});
  define("rx", 1, {{co, -i * si}, {-i * si, co}});
  define("ry", 1, {{co, -si}, {si, co}});
  define("rz", 1, {{co - i * si, 0}, {0, co + i * si}});
  define("r", 2, {{co, -i * exp(-i * b) * si}, {-i * exp(i * b) * si, co}});
  define("u2", 2, {{r, -exp(i * b) * r}, {exp(i * a) * r, exp(i * (a + b)) * r}});
  define("u", 3, {{co, -exp(i * c) * si}, {exp(i * b) * si, exp(i * (b + c)) * co}});

  // ## Two qubits
  define("swap", 0, {{1, 0, 0, 0}, {0, 0, 1, 0}, {0, 1, 0, 0}, {0, 0, 0, 1}});
  define("iswap", 0, {{1, 0, 0, 0}, {0, 0, i, 0}, {0, i, 0, 0}, {0, 0, 0, 1}});
  define("fswap", 0, {{1, 0, 0, 0}, {0, 0, 1, 0}, {0, 1, 0, 0}, {0, 0, 0, -1}});
  define("dcx", 0, {{1, 0, 0, 0}, {0, 0, 0, 1}, {0, 1, 0, 0}, {0, 0, 1, 0}});
  define("ecr", 0, {{0, r, 0, i * r}, {r, 0, -i * r, 0}, {0, i * r, 0, r}, {-i * r, 0, r, 0}});
  define("rxx", 1,
         {{co, 0, 0, -i * si}, {0, co, -i * si, 0}, {0, -i * si, co, 0}, {-i * si, 0, 0, co}});
  define("ryy", 1,
         {{co, 0, 0, i * si}, {0, co, -i * si, 0}, {0, -i * si, co, 0}, {i * si, 0, 0, co}});
  define("rzz", 1,
         {{co - i * si, 0, 0, 0},
          {0, co + i * si, 0, 0},
          {0, 0, co + i * si, 0},
          {0, 0, 0, co - i * si}});
  define("rzx", 1,
         {{co, 0, -i * si, 0}, {0, co, 0, i * si}, {-i * si, 0, co, 0}, {0, i * si, 0, co}});
  define("xx_plus_yy", 2,
         {{1, 0, 0, 0},
          {0, co, -i * exp(-i * b) * si, 0},
          {0, -i * exp(i * b) * si, co, 0},
          {0, 0, 0, 1}});
  define("xx_minus_yy", 2,
         {{co, 0, 0, -i * exp(-i * b) * si},
          {0, 1, 0, 0},
          {0, 0, 1, 0},
          {-i * exp(i * b) * si, 0, 0, co}});

  // ## Gates with controls
  define("cx", 0, controlled(1, same("x")));
  define("cy", 0, controlled(1, same("y")));
  define("cz", 0, controlled(1, same("z")));
  define("ch", 0, controlled(1, same("h")));
  define("cs", 0, controlled(1, same("s")));
  define("csdg", 0, controlled(1, same("sdg")));
  define("csx", 0, controlled(1, same("sx")));
  define("csxdg", 0, controlled(1, same("sxdg")));
  define("cp", 1, controlled(1, same("p")));
  define("crx", 1, controlled(1, same("rx")));
  define("cry", 1, controlled(1, same("ry")));
  define("crz", 1, controlled(1, same("rz")));
  define("cu3", 3, controlled(1, same("u")));
  define("cswap", 0, controlled(1, same("swap")));
  define("ccx", 0, controlled(2, same("x")));
  define("ccz", 0, controlled(2, same("z")));
  define("c3x", 0, controlled(3, same("x")));
  define("c3sqrtx", 0, controlled(3, same("sx")));
  define("c4x", 0, controlled(4, same("x")));
  define("cu", 4,
         controlled(1, {{exp(i * d) * co, -exp(i * (d + c)) * si},
                        {exp(i * (d + b)) * si, exp(i * (d + b + c)) * co}}));
  define("rccx", 0, chosenBy(2, {{1, same("z")}, {3, same("y")}}));
  define("rc3x", 0, chosenBy(3, {{3, {{i, 0}, {0, -i}}}, {7, {{0, 1}, {-1, 0}}}}));

  // ## Other names
  define("U", 3, same("u"));
  define("u3", 3, same("u"));
  define("u1", 1, same("p"));
  define("phase", 1, same("p"));
  define("u0", 1, same("id"));
  define("CX", 0, same("cx"));
  define("cu1", 1, same("cp"));
  define("cphase", 1, same("cp"));
  return all;
}

TEST(StandardGates, EachHasADefinition) {
  std::vector<std::string> defined;
  for (const auto& entry : definitions(0, 0, 0, 0)) defined.push_back(entry.first);
  std::vector<std::string> names = standardGateNames();
  std::sort(names.begin(), names.end());
  EXPECT_EQ(names, defined);
}

// A gate is written in one way if its angles are numbers, and in another if some are parameters.
void expectMatrix(const std::string& name, const Definition& definition,
                  const std::vector<double>& values, unsigned asParameters, bool moreControl) {
  const Rows rows = moreControl ? chosenBy(1, {{1, definition.rows}}) : definition.rows;
  const size_t side = rows.size();
  Circuit circuit(static_cast<int>(std::log2(side)));
  std::vector<Angle> angles;
  for (size_t j = 0; j < values.size(); ++j) {
    const Angle parameter = circuit.addParameter(std::to_string(j));
    if (j < definition.angles)
      angles.push_back((asParameters >> j & 1) != 0 ? parameter : values[j]);
  }
  const std::vector<int> controls(moreControl ? 1 : 0, 0);
  std::vector<int> qubits(circuit.qubits() - controls.size());
  std::iota(qubits.begin(), qubits.end(), static_cast<int>(controls.size()));
  circuit.add(name, qubits, angles, controls);

  // State j of the batch starts as the basis state j, and so ends as column j.
  std::vector<complex128> identity(side * side);
  for (size_t j = 0; j < side; ++j) identity[j * side + j] = 1;
  const Array states = Array::of({side, side}, identity);
  makeFunction("ApplyCircuit-REF", FuncConfig().set("circuit", circuit))
      ->calc(argsOf({Array::of({values.size()}, values)}), argsOf({states}));
  const std::vector<complex128> columns = states.toVector<complex128>();
  for (size_t at = 0; at < columns.size(); ++at) {
    ASSERT_LT(std::abs(columns[at] - rows[at % side].at(at / side)), 1e-14)
        << name << ", row " << at % side << ", column " << at / side << ", parameters "
        << asParameters;
  }
}

TEST(StandardGates, EachHasTheMatrixOfItsDefinition) {
  Random random(testSeed());
  for (int round = 0; round < 3; ++round) {
    std::vector<double> x(4);
    for (double& value : x) value = round == 0 ? 0 : random.uniform(-7, 7);
    for (const auto& [name, definition] : definitions(x[0], x[1], x[2], x[3])) {
      for (unsigned asParameters = 0; asParameters < 1U << definition.angles; ++asParameters) {
        for (const bool moreControl : {false, true})
          expectMatrix(name, definition, x, asParameters, moreControl);
      }
    }
  }
}

}  // namespace
}  // namespace paddle
