#include "paddle/function/circuit/qasm/Variables.h"

#include <algorithm>

#include "paddle/function/circuit/FormulaEvaluation.h"

namespace paddle::qasm {
namespace {

Formula plus(const Formula& offset, size_t more) {
  return more == 0 ? offset : offset.then({FormulaOp::kAdd, 64}, Formula(more, 64));
}

Formula valueOf(const Variable& variable) {
  return variable.symbolic ? Formula::of(*variable.symbolic)
                           : Formula(variable.known, variable.size);
}

}  // namespace

Reference Reference::fresh(const Type& type, bool needsStore) {
  const size_t size = type.bits();
  auto variable =
      std::make_shared<Variable>(Variable{size, BitWords(wordsFor(size)), {}, {}, needsStore});
  return {type, {{std::move(variable), Formula(), size}}, true};
}

Reference Reference::of(const Value& value) {
  return {value.type, {{nullptr, Formula(), value.type.bits(), value.formula()}}};
}

void Reference::select(size_t first, size_t size, std::vector<Run>& into) const {
  for (auto run = runs.begin(); run != runs.end() && size > 0; ++run) {
    if (first >= run->size) {
      first -= run->size;
      continue;
    }
    Run part{run->variable, plus(run->offset, first), std::min(size, run->size - first),
             run->source};
    size -= part.size;
    first = 0;
    Run* last = into.empty() ? nullptr : &into.back();
    if (last != nullptr && part.variable && last->variable == part.variable &&
        last->offset.isConstant() && part.offset.isConstant() &&
        last->offset.number() + last->size == part.offset.number()) {
      last->size += part.size;
    } else {
      into.push_back(std::move(part));
    }
  }
}

size_t Memory::settle(Variable& variable) {
  if (variable.address) return *variable.address;
  const size_t address = out_.addVariable(variable.size);
  if (variable.needsStore || variable.symbolic) {
    out_.assign({address, variable.size, Formula(), valueOf(variable)});
  } else {
    out_.preset(address, variable.known, variable.size);
  }
  variable.symbolic.reset();
  variable.address = address;
  return address;
}

Formula Memory::load(const Run& run) {
  if (run.source) return slice(*run.source, run.offset, run.size);
  const Variable& variable = *run.variable;
  std::optional<size_t> address = variable.address;
  if (run.offset.isConstant() && !variable.symbolic) {
    if (address) return Formula::bits(*address + run.offset.number(), run.size);
    BitWords part(wordsFor(run.size));
    copyBits(variable.known, run.offset.number(), run.size, part, 0);
    return {part, run.size};
  }
  if (!address && variable.size <= 64) return slice(valueOf(variable), run.offset, run.size);
  if (!address) {  // A table, of which a shot chooses an entry.
    address = out_.addVariable(variable.size);
    out_.preset(*address, variable.known, variable.size);
  }
  return run.offset.then(
      {FormulaOp::kLoad, static_cast<uint32_t>(run.size), *address, variable.size});
}

Value Memory::load(const Reference& reference) {
  if (reference.runs.size() == 1) {
    const Run& run = reference.runs[0];
    if (run.variable && run.variable->symbolic) return Value::real(*run.variable->symbolic);
    return {reference.type, load(run)};
  }
  std::vector<Formula> parts;
  parts.reserve(reference.runs.size());
  for (const Run& run : reference.runs) parts.push_back(load(run));
  return {reference.type, join(parts)};
}

void Memory::store(const Reference& reference, const Value& value) {
  if (reference.runs.size() == 1 && reference.type.kind == Type::kReal) {
    Variable& variable = *reference.runs[0].variable;
    if (!variable.address && variable.size == 64 && reference.type.dims.empty()) {
      variable.symbolic = value.symbolic;
      if (value.symbolic) return;
    }
  }
  const Formula bits = reference.runs.size() > 1 ? freeze(value.formula()) : value.formula();
  size_t done = 0;
  for (const Run& run : reference.runs) {
    Variable& variable = *run.variable;
    const Formula part = slice(bits, Formula(done, 64), run.size);
    done += run.size;
    if (!run.offset.isConstant()) {
      out_.assign({settle(variable), variable.size, run.offset, part});
    } else if (variable.address || !part.isConstant()) {
      if (run.size == variable.size) variable.needsStore = false;
      out_.assign({settle(variable) + run.offset.number(), run.size, Formula(), part});
    } else {
      copyBits(part.evaluate(), 0, run.size, variable.known, run.offset.number());
    }
  }
}

Formula Memory::freeze(const Formula& formula) {
  if (formula.isConstant()) return formula;
  const size_t address = out_.addVariable(formula.size());
  out_.assign({address, formula.size(), Formula(), formula});
  return Formula::bits(address, formula.size());
}

}  // namespace paddle::qasm
