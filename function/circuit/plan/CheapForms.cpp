// A one-qubit observable is a real vector n, which stands for n_x X + n_y Y + n_z Z. A two-qubit
// gate is a controlled one, between one-qubit gates, exactly if it takes some observable of bit 0
// to another that is on one bit alone.
#include "paddle/function/circuit/plan/CheapForms.h"

#include <algorithm>

namespace paddle {
namespace {

using Axis = std::array<double, 3>;

// The square of the error in an entry with which a form still stands for its matrix.
constexpr double kSquaredError = 1e-29;
constexpr complex128 kI(0, 1);
constexpr std::array<Matrix2, 3> kPaulis = {
    {{0, 1, 1, 0}, {0, complex128(0, -1), kI, 0}, {1, 0, 0, -1}}};

double dot(const Axis& a, const Axis& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Axis cross(const Axis& a, const Axis& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// Of the two directions along a line, the one whose basis is the nearer to the identity.
Axis upwards(const Axis& n) { return n[2] < 0 ? Axis{-n[0], -n[1], -n[2]} : n; }

// The unitary whose first column is along (a, b), and whose determinant is 1.
Matrix2 completed(complex128 a, complex128 b) {
  const double length = std::sqrt(std::norm(a) + std::norm(b));
  return {a / length, -std::conj(b) / length, b / length, std::conj(a) / length};
}

// Its columns are the observable's eigenvectors, that of the positive value first.
Matrix2 basisOf(const Axis& n) {
  const double length = std::sqrt(dot(n, n));
  return n[2] >= 0 ? completed(length + n[2], {n[0], n[1]})
                   : completed({n[0], -n[1]}, length - n[2]);
}

Matrix2 withoutRounding(const Matrix2& unitary) {
  Matrix2 exact = completed(unitary[0], unitary[2]);
  const complex128 determinant = direction(unitary[0] * unitary[3] - unitary[1] * unitary[2]);
  exact[1] *= determinant;
  exact[3] *= determinant;
  return exact;
}

// The factors of X, Y and Z in a matrix.
std::array<complex128, 3> pauliParts(const Matrix2& m) {
  return {(m[1] + m[2]) / 2.0, times(kI, m[1] - m[2]) / 2.0, (m[0] - m[3]) / 2.0};
}

template <size_t kSize>
bool areClose(const std::array<complex128, kSize>& a, const std::array<complex128, kSize>& b) {
  return std::equal(a.begin(), a.end(), b.begin(),
                    [](complex128 x, complex128 y) { return std::norm(x - y) < kSquaredError; });
}

// It is right only for a unitary.
Eigenform guessEigenform(const Matrix2& matrix) {
  const std::array<complex128, 3> parts = pauliParts(matrix);
  const complex128 largest =
      *std::max_element(parts.begin(), parts.end(),
                        [](complex128 a, complex128 b) { return std::norm(a) < std::norm(b); });
  if (std::norm(largest) < kSquaredError / 4) {
    const complex128 value = direction(matrix[0] + matrix[3]);
    return {kIdentity2, {value, 0, 0, value}};
  }
  const Matrix2 basis = basisOf(upwards(
      {(parts[0] / largest).real(), (parts[1] / largest).real(), (parts[2] / largest).real()}));
  const Matrix2 diagonal = adjoint(basis) * matrix * basis;
  const complex128 first = direction(diagonal[0]);
  const complex128 second = direction(diagonal[3]);
  // A sign costs less than any other factor.
  return {basis, {first, 0, 0, std::norm(first + second) < kSquaredError ? -first : second}};
}

// The part of a two-bit observable that lies on bit `own` alone.
Axis partOn(const Matrix4& observable, int own) {
  Matrix2 traced{};
  for (int other = 0; other < 2; ++other) {
    const auto index = [&](int value) { return value << own | other << (1 - own); };
    for (int at = 0; at < 4; ++at)
      traced[at] += observable[4 * index(at / 2) + index(at % 2)] / 2.0;
  }
  const std::array<complex128, 3> parts = pauliParts(traced);
  return {parts[0].real(), parts[1].real(), parts[2].real()};
}

// The direction that a map, given by the images of X, Y and Z, does not shorten.
std::optional<Axis> keptAxis(const std::array<Axis, 3>& images) {
  std::array<Axis, 3> loss;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) loss[i][j] = (i == j ? 1 : 0) - dot(images[i], images[j]);
  }
  if (std::abs(loss[2][2]) < 1e-14) return Axis{0, 0, 1};
  Axis best{};
  for (int i = 0; i < 3; ++i) {
    const Axis normal = cross(loss[i], loss[(i + 1) % 3]);
    if (dot(normal, normal) > dot(best, best)) best = normal;
  }
  const double determinant = dot(loss[0], cross(loss[1], loss[2]));
  if (!(determinant * determinant < 1e-26 * dot(best, best))) return std::nullopt;
  return upwards(best);
}

// For a gate that takes the observable `from` on bit 0 to `to` on the same bit.
PairForm formAlong(const Matrix4& gate, const Axis& from, const Axis& to) {
  const Matrix2 first = basisOf(from);
  const Matrix2 last = basisOf(to);
  const Matrix4 blocks = widened(adjoint(last), 0, false) * gate * widened(first, 0, false);
  const Matrix2 ifZero = withoutRounding({blocks[0], blocks[2], blocks[8], blocks[10]});
  const Matrix2 ifOne = withoutRounding({blocks[5], blocks[7], blocks[13], blocks[15]});
  const auto [basis, values] = guessEigenform(adjoint(ifZero) * ifOne);
  if (values[0] == values[3]) {
    const Matrix2 phase = {1, 0, 0, values[0]};
    return {{kIdentity2, kIdentity2}, std::nullopt, {last * phase * adjoint(first), ifZero}};
  }
  Matrix4 diagonal = kIdentity4;
  diagonal[5] = values[0];
  diagonal[15] = values[3];
  return {{adjoint(first), adjoint(basis)}, diagonal, {last, ifZero * basis}};
}

}  // namespace

std::optional<Eigenform> eigenformOf(const Matrix2& matrix) {
  const Eigenform form = guessEigenform(matrix);
  if (!areClose(form.basis * form.diagonal * adjoint(form.basis), matrix)) return std::nullopt;
  return form;
}

std::optional<PairForm> pairFormOf(const Matrix4& matrix) {
  const Matrix4 inverse = adjoint(matrix);
  std::array<std::array<Axis, 3>, 2> imagesOn;
  for (int j = 0; j < 3; ++j) {
    const Matrix4 image = matrix * (widened(kPaulis[j], 0, false) * inverse);
    for (const int own : {0, 1}) imagesOn[own][j] = partOn(image, own);
  }
  for (const int own : {0, 1}) {
    const std::array<Axis, 3>& images = imagesOn[own];
    const std::optional<Axis> from = keptAxis(images);
    if (!from) continue;
    Axis to;
    for (int i = 0; i < 3; ++i) to[i] = dot(*from, {images[0][i], images[1][i], images[2][i]});
    const Matrix4 gate = own == 0 ? matrix : kSwap * matrix;
    PairForm form = formAlong(gate, *from, to);
    form.swaps = own == 1;
    if (areClose(
            sideBySide(form.after) * (form.diagonal.value_or(kIdentity4) * sideBySide(form.before)),
            gate))
      return form;
  }
  return std::nullopt;
}

}  // namespace paddle
