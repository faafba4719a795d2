// A step as a dense product for the BLAS.
#pragma once

#include "paddle/function/product/blas/MulProblem.h"
#include "paddle/function/product/plan/Nest.h"

namespace paddle::contract {

/// The product, between the plain copies of the sides that are no matrices as they lie. Empty if it
/// needs a copy and `mayCopy` is false.
std::vector<Nest> asLibraryProduct(const Nest& nest, bool mayCopy, std::vector<Buffer>& buffers);

/// For a nest of the kind kLibrary. `data` has each buffer's address.
MulProblem mulProblemOf(const Nest& nest, ValueType type, const std::vector<void*>& data);

}  // namespace paddle::contract
