#include "paddle/math/io/MatrixMarket.h"

#include "paddle/tools/fuzz/Fuzz.h"

void readBytes(const std::string& bytes) {
  const paddle::AnyArray matrix = paddle::readMatrixMarket(fileOf(bytes));
  try {
    if (const auto* sparse = std::get_if<paddle::SparseArray>(&matrix)) sparse->checkPattern();
  } catch (const paddle::Exception&) {
    std::abort();
  }
}
