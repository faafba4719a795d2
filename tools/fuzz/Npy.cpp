#include "paddle/math/io/Npy.h"

#include "paddle/tools/fuzz/Fuzz.h"

void readBytes(const std::string& bytes) { paddle::readNpy(fileOf(bytes)).hostContiguous(); }
