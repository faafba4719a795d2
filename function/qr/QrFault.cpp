// The factors of a nearly deficient matrix are far from unique, so they are judged by residuals: Q
// must be orthonormal, and R the upper triangle of Q^H A, which must give A back column by column.
#include <fmt/format.h>

#include <cfloat>
#include <cmath>

#include "paddle/function/Function.h"
#include "paddle/function/qr/QrOp.h"
#include "paddle/math/base/Arithmetic.h"

namespace paddle {
namespace {

// A batch of matrices in complex128.
struct Matrices {
  explicit Matrices(const Array& source)
      : array(source.convert(VALUE_TYPE_COMPLEX128)),
        rows(source.shape().dims().end()[-2]),
        cols(source.shape().dims().back()) {}

  complex128& at(size_t item, size_t row, size_t col) const {
    return static_cast<complex128*>(array.data())[(item * rows + row) * cols + col];
  }

  Array array;
  size_t rows, cols;
};

Array computed(const std::string& name, const FuncConfig& config, const BufferArgs& inputs) {
  const auto function = FunctionBase::funcRegistrar_.createByType(name);
  function->init(config);
  const OutputSpec spec = function->schema()->outputSpecs(config, inputs)[0];
  Array output(spec.type, spec.shape);
  function->calc(inputs, argsOf({output}));
  return output;
}

Matrices product(const Matrices& left, bool adjoint, const Matrices& right) {
  return Matrices(computed("MulOp-CPU", FuncConfig().set("aTrans", adjoint).set("aConj", adjoint),
                           argsOf({left.array, right.array})));
}

class FactorCheck {
 public:
  FactorCheck(QrKind kind, const BufferArgs& inputs, const BufferArgs& outputs)
      : packed_(kind == QrKind::kGeqrf),
        single_(partTypeOf(inputs[0].valueType()) == VALUE_TYPE_FLOAT),
        epsilon_(machineEpsilon(inputs[0].valueType())),
        a_(inputs[0].array()),
        scales_(scaleColumns(a_)),
        q_(packed_ ? computed("Ungqr-CPU", {}, outputs) : outputs[0].array()),
        gram_(product(q_, true, q_)),
        upper_(upperPart(product(q_, true, a_))),
        back_(product(q_, false, upper_)) {
    if (packed_ || outputs.size() == 3) r_.emplace(outputs[packed_ ? 0 : 1].array());
    if (!packed_)
      logdets_ = outputs[outputs.size() - 1].array().convert(VALUE_TYPE_DOUBLE).toVector<double>();
    // In single precision, the rounding of a longer column grows no further.
    const auto m = static_cast<double>(single_ ? std::min<size_t>(a_.rows, 16384) : a_.rows);
    tolerance_ = epsilon_ * (30 * (std::sqrt(m) + static_cast<double>(q_.cols)) + m / 16);
  }

  std::string fault() const {
    for (size_t item = 0; item * a_.cols < scales_.size(); ++item) {
      const auto first = scales_.begin() + static_cast<ptrdiff_t>(item * a_.cols);
      if (std::any_of(first, first + a_.cols, [](double scale) { return std::isnan(scale); }))
        continue;
      if (const std::string text = faultIn(item); !text.empty())
        return fmt::format("in matrix {}, {}", item, text);
    }
    return "";
  }

 private:
  // Makes each column's largest part 1, and returns what it was, or NaN if it is not finite.
  static std::vector<double> scaleColumns(const Matrices& a) {
    std::vector<double> scales(a.array.size() / a.rows);
    for (size_t c = 0; c < scales.size(); ++c) {
      for (size_t row = 0; row < a.rows && !std::isnan(scales[c]); ++row) {
        const complex128 x = a.at(c / a.cols, row, c % a.cols);
        scales[c] =
            isFinite(x) ? std::max({scales[c], std::abs(x.real()), std::abs(x.imag())}) : NAN;
      }
      for (size_t row = 0; row < a.rows && scales[c] > 0; ++row)
        a.at(c / a.cols, row, c % a.cols) /= scales[c];
    }
    return scales;
  }

  static Matrices upperPart(Matrices matrices) {
    for (size_t at = 0; at < matrices.array.size(); ++at) {
      if (at / matrices.cols % matrices.rows > at % matrices.cols) matrices.at(0, 0, at) = 0;
    }
    return matrices;
  }

  std::string faultIn(size_t item) const {
    double least = 0;
    double most = 0;
    double logs = 0;
    for (size_t col = 0; col < a_.cols; ++col) {
      double squares = 0;
      double errors = 0;
      for (size_t row = 0; row < a_.rows; ++row) {
        squares += std::norm(a_.at(item, row, col));
        errors += std::norm(a_.at(item, row, col) - back_.at(item, row, col));
      }
      const double scale = scales_[item * a_.cols + col];
      const double room = tolerance_ * std::sqrt(squares);
      if (!(std::sqrt(errors) <= room))
        return fmt::format("column {} of Q R misses A's by {:.3g} of its norm", col,
                           std::sqrt(errors / squares));
      for (size_t row = 0; row < q_.cols; ++row) {
        if (col < q_.cols &&
            !(std::abs(gram_.at(item, row, col) - (row == col ? 1.0 : 0.0)) <= tolerance_))
          return fmt::format("columns {} and {} of Q are not orthonormal", row, col);
        const complex128 exact = upper_.at(item, row, col) * scale;
        const bool overflows =
            (std::abs(upper_.at(item, row, col)) + room) * scale > (single_ ? FLT_MAX : DBL_MAX);
        if (!r_ || (packed_ && row > col) || overflows) continue;
        if (!(std::abs(r_->at(item, row, col) - exact) <=
              room * scale + (single_ ? FLT_MIN : DBL_MIN)))
          return fmt::format("R at ({}, {}) is not that of Q^H A", row, col);
      }
      if (packed_ || col >= q_.cols) continue;
      const complex128 diagonal = upper_.at(item, col, col);
      if (std::abs(diagonal - std::abs(diagonal)) > 2 * room)
        return fmt::format("column {} of Q has the wrong sign or phase", col);
      least += std::log(std::max(std::abs(diagonal) - room, 0.0)) + std::log(scale);
      most += std::log(std::abs(diagonal) + room) + std::log(scale);
      if (scale > 0) logs += std::abs(std::log(std::abs(diagonal) + room) + std::log(scale));
    }
    const double slack = epsilon_ * logs * static_cast<double>(q_.cols + 16);
    if (packed_ || (logdets_[item] >= least - slack && logdets_[item] <= most + slack)) return "";
    return fmt::format("logdet is {}, but must be from {} to {}", logdets_[item], least, most);
  }

  bool packed_;
  bool single_;
  double epsilon_;
  double tolerance_;
  Matrices a_;
  std::vector<double> scales_;
  Matrices q_, gram_, upper_, back_;
  std::optional<Matrices> r_;
  std::vector<double> logdets_;
};

}  // namespace

std::string faultInFactors(QrKind kind, const BufferArgs& inputs, const BufferArgs& outputs) {
  if (inputs[0].numElements() == 0) return "an empty matrix has one answer";
  return FactorCheck(kind, inputs, outputs).fault();
}

}  // namespace paddle
