#include "paddle/function/contract/ContractOp.h"

#include "paddle/function/Twins.h"
#include "paddle/function/contract/Binding.h"
#include "paddle/function/product/plan/Aliasing.h"
#include "paddle/function/product/plan/Order.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

// A function forgets its expressions, or an expression its plans, when it has this many.
constexpr size_t kMaxRemembered = 256;

// Calls `visit(joined, kept)` with the indices of each pair's inputs and result, in the best order.
template <class Visit>
void forEachMerge(const contract::Step& step, const Visit& visit) {
  std::vector<uint64_t> masks;
  masks.reserve(2 * step.inputs.size());
  for (const contract::Access& input : step.inputs) masks.push_back(input.mask());
  for (const contract::Merge& merge : contract::contractionOrder(step)) {
    visit(masks[merge.left] | masks[merge.right], merge.mask);
    masks.push_back(merge.mask);
  }
}

// Adds up `measure(statement)` over a call's statements.
template <class Measure>
CrossCheckRules::Question<double> overStatements(Measure measure) {
  return [=](const FuncConfig& config, const BufferArgs& inputs, const BufferArgs& outputs) {
    const contract::Program program =
        contract::bind(contract::parseNotation(config.get<std::string>("expr")), inputs, outputs);
    double total = 0;
    for (const contract::Step& step : program.steps) total += measure(step);
    return total;
  };
}

CrossCheckRules crossCheckRules() {
  CrossCheckRules rules;
  rules.sumsOfProducts = true;
  rules.longestSum = overStatements([](const contract::Step& step) {
    double terms = step.inputs.size() == 1 ? step.volume(step.sumMask()) : 0;
    forEachMerge(step,
                 [&](uint64_t joined, uint64_t kept) { terms += step.volume(joined & ~kept); });
    return terms;
  });
  rules.referenceOps = overStatements([](const contract::Step& step) {
    // It finds each operand's address anew for each term.
    return 4 * step.volume(step.inputMask() | step.output.mask()) *
           static_cast<double>(step.inputs.size());
  });
  rules.scratch = [](const FuncConfig& config, const BufferArgs&, const BufferArgs&) {
    return config.find<std::vector<int64_t>>("scratch").value_or(std::vector<int64_t>());
  };
  return rules;
}

FunctionSchema makeSchema() {
  const std::vector<ValueType> types = {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE, VALUE_TYPE_COMPLEX64,
                                        VALUE_TYPE_COMPLEX128};
  FunctionSchema schema;
  schema.help = "Any tensor contraction, from an index expression.";
  schema.keys = {{"expr", KeyType::kText, "",
                  "NumPy's nij,n->ij, or Acrotensor's S_i_j = A_n_i_j B_n, whose statements may "
                  "be joined by ;"},
                 {"scratch", KeyType::kIntegerList, "none",
                  "the outputs, counted from 0, that need not be written"}};
  schema.inputs = {{"operand", types, "each term on the right that no earlier statement assigned",
                    ArgSchema::kRepeats}};
  schema.outputs = {{"result", types, "each tensor that is assigned",
                     ArgSchema::kRepeats | ArgSchema::kMayOverlap}};
  schema.outputSpecs = [](const FuncConfig& config, const BufferArgs& inputs) {
    return contract::outputsFor(contract::parseNotation(config.get<std::string>("expr")), inputs);
  };
  schema.cases = ContractOp::cases;
  schema.crossCheck = crossCheckRules();
  return schema;
}

void describe(const BufferArg& arg, std::vector<int64_t>& signature) {
  const Array& array = arg.array();
  const bool aligned =
      reinterpret_cast<uintptr_t>(arg.data()) % sizeOfValuType(arg.valueType()) == 0;
  signature.insert(signature.end(),
                   {arg.valueType(), arg.getArgType(), aligned ? 1 : 0,
                    static_cast<int64_t>(array.size()), static_cast<int64_t>(array.ndims())});
  signature.insert(signature.end(), array.shape().dims().begin(), array.shape().dims().end());
  signature.insert(signature.end(), array.strides().begin(), array.strides().end());
}

}  // namespace

const FunctionSchema& ContractOp::schema() {
  return lasting([] { return makeSchema(); });
}

void ContractOp::configure(const FuncConfig& config) {
  const auto text = config.get<std::string>("expr");
  auto found = expressions_.find(text);
  if (found == expressions_.end()) {
    auto parsed = std::make_shared<Expression>(Expression{contract::parseNotation(text)});
    if (expressions_.size() == kMaxRemembered) expressions_.clear();
    found = expressions_.emplace(text, std::move(parsed)).first;
  }
  current_ = found->second;
  scratch_ = config.find<std::vector<int64_t>>("scratch").value_or(std::vector<int64_t>());
}

ContractProblem ContractOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  ContractProblem problem;
  std::vector<const Array*> arrays;
  std::vector<int64_t> signature = {static_cast<int64_t>(inputs.size()),
                                    static_cast<int64_t>(outputs.size()),
                                    static_cast<int64_t>(scratch_.size())};
  signature.reserve(32 * (inputs.size() + outputs.size()));
  signature.insert(signature.end(), scratch_.begin(), scratch_.end());
  for (const BufferArgs* args : {&inputs, &outputs}) {
    for (size_t i = 0; i < args->size(); ++i) {
      describe((*args)[i], signature);
      arrays.push_back(&(*args)[i].array());
      problem.addresses.push_back(arrays.back()->data());
    }
  }
  contract::Aliasing::appendSignature(arrays, signature);

  auto& plans = current_->plans;
  auto found = plans.find(signature);
  if (found == plans.end()) {
    contract::Program statements = contract::bind(current_->notation, inputs, outputs);
    for (const int64_t output : scratch_) {
      if (static_cast<size_t>(output) >= outputs.size())
        fail("scratch names output {}, but there are {} outputs", output, outputs.size());
      statements.buffers[inputs.size() + output].kept = false;
    }
    if (plans.size() == kMaxRemembered) plans.clear();
    found = plans.emplace(signature, new contract::Planned{std::move(statements)}).first;
  }
  problem.planned = found->second;
  return problem;
}

// In the best order.
size_t ContractOp::ops(const ContractProblem& problem) {
  double products = 0;
  for (const contract::Step& step : problem.planned->statements.steps) {
    if (step.inputs.size() == 1) products += step.volume(step.inputs[0].mask()) / 2;
    forEachMerge(step, [&](uint64_t joined, uint64_t) { products += step.volume(joined); });
  }
  const double each = isComplexType(problem.planned->statements.type) ? 8 : 2;
  return static_cast<size_t>(std::min(each * products, 0x1p63));
}

void addContractOp(FunctionTable& table) { addTwins(table, "Contract", ContractOp()); }

}  // namespace paddle
