// A step as one of MulOp's dense products.
#pragma once

#include "paddle/function/contract/Nest.h"
#include "paddle/function/mul/MulOp.h"

namespace paddle::contract {

/// The product, between the plain copies of the sides that are no matrices as they lie. Empty if it
/// needs a copy and `mayCopy` is false.
std::vector<Nest> asLibraryProduct(const Nest& nest, bool mayCopy, std::vector<Buffer>& buffers);

/// For a nest of the kind kLibrary. `data` has each buffer's address.
MulProblem mulProblemOf(const Nest& nest, ValueType type, const std::vector<void*>& data);

}  // namespace paddle::contract
