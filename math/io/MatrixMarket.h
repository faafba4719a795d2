// Matrix Market (.mtx) files.
#pragma once

#include <ostream>
#include <string>

#include "paddle/math/AnyArray.h"

namespace paddle {

/// Reads in float64, or complex128 if the file is complex. An array file gives a dense matrix. A
/// coordinate file gives a CSR matrix with ascending indices: symmetry is filled in, repeated
/// entries are summed, explicit zeros stay, and a pattern's entries are 1. The file may be
/// compressed with gzip.
AnyArray readMatrixMarket(const std::string& path);

/// Writes a sparse matrix as a coordinate file, and a dense matrix or vector as an array file, with
/// enough digits to read back the same bits. The file appears whole or not at all, and is
/// compressed if its name ends in .gz.
void writeMatrixMarket(const std::string& path, const AnyArray& matrix);
/// The same, to a stream and never compressed.
void writeMatrixMarket(std::ostream& stream, const AnyArray& matrix);

}  // namespace paddle
