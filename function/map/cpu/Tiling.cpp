#include "paddle/function/map/cpu/Tiling.h"

#include <algorithm>
#include <cmath>

namespace paddle::map {
namespace {

void chooseTile(Tiling& tiling) {
  const Pass& pass = tiling.pass;
  const std::vector<size_t>& extents = pass.extents;
  const auto isWide = [](const Instruction& own) { return sizeOfValuType(own.type) == 8; };
  const size_t most =
      kTileElements / (std::any_of(pass.code.begin(), pass.code.end(), isWide) ? 2 : 1);
  const size_t cols = std::min(extents.back(), pass.crossesRows() ? 32 : most);
  tiling.colDim = extents.size() - 1;
  tiling.rowDim = extents.size() - 2;
  if (cols * extents[tiling.rowDim] < most / 8)
    tiling.rowDim = std::max_element(extents.begin(), extents.end() - 1) - extents.begin();
  tiling.sides.assign(extents.size(), 1);
  tiling.sides[tiling.colDim] = cols;
  tiling.sides[tiling.rowDim] = std::min(extents[tiling.rowDim], most / cols);
}

std::vector<Tiling::Stream> streamsOf(const Tiling& tiling) {
  const Pass& pass = tiling.pass;
  // The dimension along which one tile mostly follows another.
  size_t moving = tiling.colDim;
  while (moving > 0 &&
         (tiling.counts[moving] == 1 || (tiling.tilesOfPatch > 1 && !pass.reduced[moving])))
    --moving;
  const size_t rows = tiling.sides[tiling.rowDim];
  const size_t cols = tiling.sides[tiling.colDim];
  std::vector<Tiling::Stream> streams;
  std::set<int> seen;
  for (size_t i = 0; i < pass.operands.size(); ++i) {
    const auto& [buffer, type, strides] = pass.operands[i];
    const int64_t bytes = sizeOfValuType(type);
    const bool joins = rows == 1 || strides[tiling.rowDim] == static_cast<int64_t>(cols);
    if (strides.back() != 1 || !joins || strides[moving] == 0 || !seen.insert(buffer).second)
      continue;
    streams.push_back({i, bytes,
                       strides[moving] * static_cast<int64_t>(tiling.sides[moving]) * bytes,
                       partsOf(rows * cols * bytes, 64)});
  }
  return streams;
}

// If the pass only multiplies a complex array in place, this makes its store take the factor, and
// returns true. The array then need not be taken apart and put together again.
bool leaveProductToStore(Pass& pass) {
  if (pass.stores.size() != 1 || pass.stores[0].parts.size() != 2) return false;
  Store& store = pass.stores[0];
  const Operand& stored = pass.operands[store.operand];
  const auto isOwn = [&](int at, int part) {
    const Instruction& own = pass.code[at];
    return own.op == Op::kLoad && own.part == part &&
           pass.operands[own.source].buffer == stored.buffer &&
           pass.operands[own.source].strides == stored.strides;
  };
  // What the array's part is multiplied by in a term of the sum, or -1.
  const auto factorOf = [&](int sum, Op op, size_t term, int part) {
    if (pass.code[sum].op != op) return -1;
    const Instruction& product = pass.code[pass.code[sum].args[term]];
    if (product.op != Op::kMultiply) return -1;
    return isOwn(product.args[0], part) ? product.args[1] : -1;
  };
  const int re = factorOf(store.parts[0], Op::kSubtract, 0, 0);
  const int im = factorOf(store.parts[0], Op::kSubtract, 1, 1);
  if (re < 0 || im < 0 || factorOf(store.parts[1], Op::kAdd, 0, 0) != im ||
      factorOf(store.parts[1], Op::kAdd, 1, 1) != re)
    return false;
  store.parts = {re, im};
  dropUnusedCode(pass);
  findSpans(pass);
  return true;
}

// Whether that factor is all that the pass computes, and is the same along each long row.
bool hasFactorForEachRow(const Pass& pass) {
  const std::vector<int>& parts = pass.stores[0].parts;
  return pass.totals.empty() && pass.extents.back() >= kShortRow &&
         pass.spans[parts[0]] == Span::kRows && pass.spans[parts[1]] == Span::kRows;
}

int64_t startOf(Op op, ValueType wide) {
  if (op == Op::kSum) return 0;
  if (wide == VALUE_TYPE_INT64) return op == Op::kMax ? INT64_MIN : INT64_MAX;
  Instruction start{Op::kConstant, wide};
  start.constant = op == Op::kMax ? -INFINITY : INFINITY;
  return bitsOf(start, {});
}

}  // namespace

Tiling::Tiling(Pass own) : pass(std::move(own)) {
  const bool scales = leaveProductToStore(pass);
  const bool scalesRows = scales && hasFactorForEachRow(pass);
  program = makeTileProgram(pass, !scalesRows);
  if (pass.extents.size() == 1) {
    pass.extents.insert(pass.extents.begin(), 1);
    pass.reduced.insert(pass.reduced.begin(), false);
    for (Operand& operand : pass.operands) operand.strides.insert(operand.strides.begin(), 0);
  }
  chooseTile(*this);
  for (size_t dim = 0; dim < sides.size(); ++dim) {
    counts.push_back(partsOf(pass.extents[dim], sides[dim]));
    (pass.reduced[dim] ? tilesOfPatch : patches) *= counts.back();
  }
  parts = std::max<size_t>(1, std::min(256 / patches, tilesOfPatch / 16));
  // Arrays that fit the caches need no help.
  if (pass.elements() >= 1 << 17) streams = streamsOf(*this);
  for (const Operand& operand : pass.operands) {
    partBytes.push_back(static_cast<int64_t>(alignOfValueType(operand.type)));
    saves.push_back(saveKernel(operand.type));
  }
  if (scales)
    saves[pass.stores[0].operand] =
        scaleKernel(pass.operands[pass.stores[0].operand].type, scalesRows);
  for (const Total& total : pass.totals) {
    const ValueType from = pass.code[total.value].type;
    const ValueType wide = isIntegerType(from) ? VALUE_TYPE_INT64 : VALUE_TYPE_DOUBLE;
    const ValueType to = workingTypeOf(pass.operands[total.operand].type);
    reducers.push_back({accumulateKernel(total.op, from), accumulateKernel(total.op, wide),
                        castKernel(to, wide), startOf(total.op, wide)});
  }
}

size_t Tiling::workerBytes() const {
  const size_t words = program.steps.size() + pass.operands.size() + counts.size();
  return (program.registers + 1 + reducers.size()) * kRegisterBytes + partsOf(words, 16) * 128;
}

}  // namespace paddle::map
