#include <iostream>

#include "paddle/tools/gemm_validate/Validate.h"

int main(int argc, char** argv) {
  return paddle::validateGemm({argv + 1, argv + argc}, std::cout, std::cerr);
}
