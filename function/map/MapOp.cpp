#include "paddle/function/map/MapOp.h"

#include <algorithm>

#include "paddle/function/Twins.h"
#include "paddle/function/map/MapByName.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

// A function forgets its texts, or a text its plans, when it has this many.
constexpr size_t kMaxRemembered = 256;

std::map<std::string, map::Number> numbersIn(const FuncConfig& config) {
  return map::readNumbers(config.find<std::string>("numbers").value_or(""));
}

std::set<std::string> namesOf(const std::map<std::string, map::Number>& numbers) {
  std::set<std::string> names;
  for (const auto& [name, number] : numbers) names.insert(name);
  return names;
}

std::vector<const Array*> arraysOf(const BufferArgs& inputs, const BufferArgs& outputs) {
  std::vector<const Array*> arrays;
  arrays.reserve(inputs.size() + outputs.size());
  for (const BufferArgs* args : {&inputs, &outputs}) {
    for (size_t i = 0; i < args->size(); ++i) arrays.push_back(&(*args)[i].array());
  }
  return arrays;
}

// Outputs that `arrays` leaves out are new ones.
map::Graph graphOf(const FuncConfig& config, std::vector<const Array*> arrays, size_t inputCount) {
  const map::Syntax syntax = map::parse(config.get<std::string>("expr"));
  const auto numbers = numbersIn(config);
  const map::Roles roles = map::rolesOf(syntax, namesOf(numbers));
  if (inputCount != roles.inputs.size())
    fail("the text reads {} inputs, but the call has {}", roles.inputs.size(), inputCount);
  arrays.resize(inputCount + roles.outputs.size());
  return map::bind(syntax, roles, map::foldNumbers(syntax, numbers), arrays);
}

// The type whose rounding shows most.
ValueType coarsestType(const map::Graph& graph) {
  ValueType coarsest = VALUE_TYPE_DOUBLE;
  for (const map::Node& node : graph.nodes) {
    if (machineEpsilon(node.type) > machineEpsilon(coarsest)) coarsest = node.type;
  }
  return coarsest;
}

CrossCheckRules crossCheckRules() {
  CrossCheckRules rules;
  rules.workingType = [](const FuncConfig& config, const BufferArgs& in, const BufferArgs& out) {
    return coarsestType(graphOf(config, arraysOf(in, out), in.size()));
  };
  // Every sum runs in float64, so its length does not show in a narrower result.
  rules.longestSum = [](const FuncConfig& config, const BufferArgs& in, const BufferArgs& out) {
    const map::Graph graph = graphOf(config, arraysOf(in, out), in.size());
    size_t longest = 1;
    for (const map::Node& node : graph.nodes) {
      if (node.op != map::Op::kSum || node.shape.getElements() == 0) continue;
      longest = std::max(longest,
                         graph.nodes[node.args[0]].shape.getElements() / node.shape.getElements());
    }
    return coarsestType(graph) == VALUE_TYPE_DOUBLE ? static_cast<double>(longest) : 1;
  };
  return rules;
}

ArgSchema argument(const std::string& name, const std::string& help, unsigned traits) {
  return {name, {kValueTypes.begin(), kValueTypes.end()}, help, traits};
}

FunctionSchema makeSchema() {
  FunctionSchema schema;
  schema.help = "Element-wise statements and reductions, fused into few passes over memory.";
  schema.keys = {
      {"expr", KeyType::kText, "", "statements such as x += a * p; rr = sum(abs2(x))"},
      {"numbers", KeyType::kText, "none", "names that stand for numbers, as in a=0.5,n=3"}};
  schema.inputs = {argument("operand",
                            "each name that is only read, in order of first use; the GPU takes "
                            "only a single element from the host",
                            ArgSchema::kOptional | ArgSchema::kRepeats | ArgSchema::kMayBeOnHost)};
  schema.outputs = {argument("result", "each name that is assigned, in order of first assignment",
                             ArgSchema::kRepeats | ArgSchema::kMayOverlap)};
  schema.outputSpecs = [](const FuncConfig& config, const BufferArgs& inputs) {
    return mapOutputs(config, inputs.size(), arraysOf(inputs, {}));
  };
  schema.cases = MapOp::cases;
  schema.crossCheck = crossCheckRules();
  return schema;
}

const FunctionSchema& generalSchema() {
  return lasting([] { return makeSchema(); });
}

FunctionSchema schemaFor(const map::Syntax& syntax, const map::Roles& roles) {
  FunctionSchema schema = generalSchema();
  schema.inputs.clear();
  schema.outputs.clear();
  for (const int name : roles.inputs)
    schema.inputs.push_back(argument(syntax.names[name].text, "", ArgSchema::kMayBeOnHost));
  for (const int name : roles.outputs) {
    const unsigned inPlace = syntax.names[name].isRead ? ArgSchema::kInPlace : 0U;
    schema.outputs.push_back(
        argument(syntax.names[name].text, "", ArgSchema::kMayOverlap | inPlace));
  }
  return schema;
}

void describe(const Array& array, std::vector<int64_t>& signature) {
  signature.insert(signature.end(),
                   {array.valueType(), array.place().type,
                    static_cast<int64_t>(reinterpret_cast<uintptr_t>(array.data()) % 16),
                    static_cast<int64_t>(array.size()), static_cast<int64_t>(array.ndims())});
  signature.insert(signature.end(), array.shape().dims().begin(), array.shape().dims().end());
  signature.insert(signature.end(), array.strides().begin(), array.strides().end());
}

}  // namespace

std::vector<void*> MapProblem::addresses() const {
  std::vector<void*> all;
  all.reserve(arrays.size());
  for (const Array* array : arrays) all.push_back(array->data());
  return all;
}

const FunctionSchema& MapOp::schema() const {
  return current_ ? current_->schema : generalSchema();
}

void MapOp::configure(const FuncConfig& config) {
  const auto given = numbersIn(config);
  auto key = std::pair(config.get<std::string>("expr"), namesOf(given));
  auto found = texts_.find(key);
  if (found == texts_.end()) {
    auto text = std::make_shared<Text>(Text{map::parse(key.first)});
    text->roles = map::rolesOf(text->syntax, key.second);
    text->schema = schemaFor(text->syntax, text->roles);
    if (texts_.size() == kMaxRemembered) texts_.clear();
    found = texts_.emplace(std::move(key), std::move(text)).first;
  }
  numbers_ = map::foldNumbers(found->second->syntax, given);
  current_ = found->second;
  numbersSignature_.clear();
  map::describeNumbers(current_->syntax, numbers_, numbersSignature_);
}

MapProblem MapOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  MapProblem problem{nullptr, &schema(), &numbers_, arraysOf(inputs, outputs), &counters_};
  const std::vector<const Array*>& arrays = problem.arrays;
  std::vector<int64_t> signature;
  signature.reserve(numbersSignature_.size() + 12 * arrays.size());
  signature = numbersSignature_;
  for (const Array* array : arrays) describe(*array, signature);
  for (size_t i = 0; i < arrays.size(); ++i) {
    const bool isInput = i < inputs.size();
    const std::string& name =
        (isInput ? schema().inputs[i] : schema().outputs[i - inputs.size()]).name;
    if (isInput ? inputs[i].isTransposed() : outputs[i - inputs.size()].isTransposed())
      fail("{} is a matrix with the transposed flag; pass its array().transposed()", name);
    if (isInput) continue;
    if (outputs[i - inputs.size()].getArgType() == ADD_TO)
      fail("output {} cannot be ADD_TO; write += in the text", name);
    for (size_t other = 0; other < i; ++other) {
      const map::Sharing shared = map::sharingOf(*arrays[i], *arrays[other]);
      if (shared != map::Sharing::kApart)
        signature.push_back(static_cast<int64_t>((i << 16 | other) << 2) |
                            static_cast<int>(shared));
    }
  }

  auto& plans = current_->plans;
  auto found = plans.find(signature);
  if (found == plans.end()) {
    auto planned = std::make_shared<map::Planned>(
        map::Planned{map::bind(current_->syntax, current_->roles, numbers_, arrays)});
    if (plans.size() == kMaxRemembered) plans.clear();
    found = plans.emplace(std::move(signature), std::move(planned)).first;
  }
  problem.planned = found->second;
  return problem;
}

// One for each value of each operation.
size_t MapOp::ops(const MapProblem& problem) {
  const std::vector<map::Node>& nodes = problem.planned->graph.nodes;
  double count = 0;
  for (const map::Node& node : nodes) {
    if (node.op < map::Op::kSum) continue;
    const map::Node& walked = map::isReduction(node.op) ? nodes[node.args[0]] : node;
    count += static_cast<double>(walked.shape.getElements());
  }
  return static_cast<size_t>(std::min(count, 0x1p63));
}

MapNames mapNames(const std::string& text, const std::set<std::string>& arrays,
                  const std::set<std::string>& numbers) {
  const map::Syntax syntax = map::parse(text);
  const map::Roles roles = map::rolesOf(syntax, numbers);
  for (const map::Name& name : syntax.names) {
    const bool isConstant = !name.isAssigned && map::builtinNumber(name.text);
    const bool isArray = arrays.count(name.text) > 0;
    if (isArray && isConstant)
      syntax.refuse(name.place, name.text + " is a constant, so an array needs another name");
    if (isArray && name.isTemporary())
      syntax.refuse(name.place, name.text + " is given, but a name with _ never reaches memory");
    if (name.isRead && !isArray && !isConstant && numbers.count(name.text) == 0)
      syntax.refuse(name.place, name.text + " is read, but is not given");
  }
  MapNames names;
  for (const int name : roles.inputs) names.inputs.push_back(syntax.names[name].text);
  for (const int name : roles.outputs) names.outputs.push_back(syntax.names[name].text);
  return names;
}

std::vector<OutputSpec> mapOutputs(const FuncConfig& config, size_t inputCount,
                                   const std::vector<const Array*>& arrays) {
  const map::Graph graph = graphOf(config, arrays, inputCount);
  std::vector<OutputSpec> specs;
  for (size_t i = inputCount; i < graph.buffers.size(); ++i) {
    if (i >= arrays.size() || arrays[i] == nullptr)
      specs.push_back({graph.buffers[i].type, graph.buffers[i].shape});
  }
  return specs;
}

void addMapOp(FunctionTable& table) { addTwins(table, "Map", MapOp()); }

}  // namespace paddle
