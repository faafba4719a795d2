#pragma once

#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {

/// A benchmark's product of random square matrices: QuantizedMulOp's for bytes, and else MulOp's.
struct SquareProduct {
  SquareProduct(ValueType type, size_t size, Place place) : c(type, {size, size}, place) {
    const bool bytes = type == VALUE_TYPE_BYTE;
    Random random(1);
    for (Array* factor : {&a, &b})
      *factor = random.array(type, {size, size}, bytes ? 0 : -1, bytes ? 256 : 1).to(place);
    if (!bytes) return;
    function = "QuantizedMulOp";
    config.set("aZeroPoint", 128)
        .set("bZeroPoint", 128)
        .set("cZeroPoint", 128)
        .set("cScale", 15000);
  }

  BoundCall call() const {
    return {function + (c.place().isGpu() ? "-GPU" : "-CPU"), config, {a, b}, c};
  }

  /// Throws unless the last rows and columns are the reference's.
  void checkCorner() const {
    const auto corner = [](const Array& array, size_t dim) {
      return array.slice(dim, array.shape()[dim] - 40, array.shape()[dim]);
    };
    const Array expected(c.valueType(), {40, 40});
    BoundCall(function + "-REF", config,
              {corner(a, 0).to(Place::cpu()), corner(b, 1).to(Place::cpu())}, expected)();
    requireAgreement(expected, corner(corner(c, 0), 1), Tolerance::of(c.valueType()));
  }

  std::string function = "MulOp";
  FuncConfig config;
  Array a, b, c;
};

}  // namespace paddle
