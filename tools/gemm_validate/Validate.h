#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace paddle {

/// The whole of gemm_validate, which returns its exit status. A `function` replaces the registry's
/// own product as the one under test.
int validateGemm(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& errors,
                 const std::string& function = "");

}  // namespace paddle
