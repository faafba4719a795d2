#pragma once

#include "paddle/function/product/gpu/Mapping.h"

namespace paddle::contract {

/// Orders and pads the dimensions of a local that holds `items` items, so that its accesses meet
/// few bank conflicts. Returns the elements that it then takes, at most a quarter more than it has.
size_t layOutLocal(Chain& chain, int local, const std::vector<Mapping>& mappings, size_t items,
                   size_t elementBytes);

}  // namespace paddle::contract
