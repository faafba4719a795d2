#include "paddle/function/Shapes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

// Such as "n from 1 to 3", or nothing for a size without bounds or a number.
std::string boundsText(const ShapeStatement::Size& size) {
  const bool hasMost = size.most != ShapeStatement::Size().most;
  if (size.name == std::to_string(size.least) || (size.least == 0 && !hasMost)) return "";
  if (!hasMost) return fmt::format("{} at least {}", size.name, size.least);
  return fmt::format("{} from {} to {}", size.name, size.least, size.most);
}

// Such as "(..., n, n) with n from 1 to 3".
std::string statedText(const ShapeStatement& shapes, const ShapeStatement::Argument& stated) {
  std::vector<std::string> bounds;
  for (const size_t size : stated.sizes) {
    const std::string text = boundsText(shapes.sizes[size]);
    if (!text.empty() && std::count(bounds.begin(), bounds.end(), text) == 0)
      bounds.push_back(text);
  }
  return fmt::format("{}{}{}", stated.text, bounds.empty() ? "" : " with ",
                     fmt::join(bounds, " and "));
}

std::vector<ArgSchema> schemasOf(const ShapeStatement& shapes,
                                 const std::vector<ShapeStatement::Argument>& args) {
  std::vector<ArgSchema> schemas;
  for (const ShapeStatement::Argument& stated : args) {
    std::vector<ValueType> types;
    for (const ValueType shared : shapes.types) {
      if (std::count(types.begin(), types.end(), stated.typeFor(shared)) == 0)
        types.push_back(stated.typeFor(shared));
    }
    schemas.push_back({stated.name, types, statedText(shapes, stated)});
  }
  return schemas;
}

}  // namespace

NamedSizes::NamedSizes(const ShapeStatement& shapes) : shapes_(&shapes) {
  size_t* value = values_.data();
  for (const ShapeStatement::Size& size : shapes.sizes)
    *value++ = size.least == size.most ? size.least : kUnknown;
}

size_t NamedSizes::numberOf(std::string_view name) const {
  for (size_t i = 0; i < shapes_->sizes.size(); ++i) {
    if (shapes_->sizes[i].name == name) return i;
  }
  fail("the statement of shapes has no size named {:?}", name);
}

size_t NamedSizes::operator[](std::string_view name) const {
  const size_t value = values_[numberOf(name)];
  if (value == kUnknown) fail("the size {} is not known from the inputs or the keys", name);
  return value;
}

bool NamedSizes::has(std::string_view name) const { return values_[numberOf(name)] != kUnknown; }

void NamedSizes::set(std::string_view name, size_t value) {
  // A difference that should have been negative.
  if (value > static_cast<size_t>(INT64_MAX))
    fail("the inputs and the keys make the size {} {}", name, static_cast<int64_t>(value));
  values_[numberOf(name)] = value;
}

std::optional<size_t> SizeBinder::valueOf(size_t size) const {
  const size_t value = sizes_.values_[size];
  return value == NamedSizes::kUnknown ? std::nullopt : std::optional(value);
}

bool SizeBinder::takeShape(const ShapeStatement::Argument& stated, const TensorShape& shape) {
  const std::vector<size_t>& dims = shape.dims();
  const size_t count = stated.sizes.size();
  if (dims.size() < count || (dims.empty() && shape.getElements() == 0)) return false;
  const size_t rank = dims.size() - count;
  if (!stated.batched ? rank != 0
                      : batchRank_ && !std::equal(batch_, batch_ + *batchRank_, dims.data(),
                                                  dims.data() + rank))
    return false;
  uint64_t learnt = 0;
  for (size_t i = 0; i < count; ++i) {
    size_t& value = sizes_.values_[stated.sizes[i]];
    const size_t extent = dims[rank + i];
    if (value == extent) continue;
    const ShapeStatement::Size& size = shapes_.sizes[stated.sizes[i]];
    if (value != NamedSizes::kUnknown || extent < size.least || extent > size.most) {
      // The message tells only what the arguments before this one have said.
      for (const int number : BitsOf(learnt)) sizes_.values_[number] = NamedSizes::kUnknown;
      return false;
    }
    value = extent;
    learnt |= uint64_t{1} << stated.sizes[i];
  }
  return true;
}

uint64_t SizeBinder::typesRuledOutBy(const ShapeStatement::Argument& stated, ValueType type) const {
  uint64_t ruledOut = 0;
  for (size_t j = 0; j < shapes_.types.size(); ++j)
    ruledOut |= stated.typeFor(shapes_.types[j]) != type ? uint64_t{1} << j : 0;
  return ruledOut;
}

ValueType SizeBinder::sharedType() const { return shapes_.types[lowestBit(~ruledOut_)]; }

void SizeBinder::take(size_t number, const BufferArg& arg) {
  const ShapeStatement::Argument& stated = shapes_.argument(number);
  const uint64_t ruledOut = ruledOut_ | typesRuledOutBy(stated, arg.valueType());
  if (ruledOut + 1 == uint64_t{1} << shapes_.types.size() || !takeShape(stated, arg.shape()))
    refuse(number, arg);
  ruledOut_ = ruledOut;
  if (!stated.batched || batchRank_) return;
  batch_ = arg.shape().dims().data();
  batchRank_ = arg.shape().ndims() - stated.sizes.size();
  for (size_t dim = 0; dim < *batchRank_; ++dim) sizes_.batch_ *= batch_[dim];
}

NamedSizes SizeBinder::sizesIn(const ShapeStatement& shapes, const BufferArgs& inputs,
                               const BufferArgs& outputs) {
  NamedSizes sizes(shapes);
  const auto read = [&](const ShapeStatement::Argument& stated, const BufferArg& arg) {
    const std::vector<size_t>& dims = arg.array().shape().dims();
    const size_t* extent = dims.data() + dims.size() - stated.sizes.size();
    if (stated.batched)
      sizes.batch_ = std::accumulate(dims.data(), extent, size_t{1}, std::multiplies());
    for (const size_t size : stated.sizes) sizes.values_[size] = *extent++;
  };
  for (size_t i = 0; i < inputs.size(); ++i) read(shapes.inputs[i], inputs[i]);
  for (size_t i = 0; i < outputs.size(); ++i) read(shapes.outputs[i], outputs[i]);
  return sizes;
}

void SizeBinder::chooseBatch(const TensorShape& batch) {
  batch_ = batch.dims().data();
  batchRank_ = batch.ndims();
  sizes_.batch_ = batch.getElements();
}

const char* SizeBinder::roleOf(size_t number) const {
  return number < shapes_.inputs.size() ? "input" : "output";
}

void SizeBinder::refuse(size_t number, const BufferArg& arg) const {
  const ShapeStatement::Argument& stated = shapes_.argument(number);
  std::vector<std::string> extents;
  if (stated.batched && !batchRank_) extents.emplace_back("...");
  for (size_t dim = 0; stated.batched && dim < batchRank_.value_or(0); ++dim)
    extents.push_back(std::to_string(batch_[dim]));
  for (const size_t size : stated.sizes) {
    const std::optional<size_t> value = valueOf(size);
    extents.push_back(value ? std::to_string(*value) : shapes_.sizes[size].name);
  }
  const std::string known = fmt::format("({})", fmt::join(extents, ", "));
  const ValueType needed = stated.typeFor(sharedType());
  const bool isOnlyType = (typesRuledOutBy(stated, needed) & ~ruledOut_) == 0;
  const std::string type = isOnlyType ? fmt::format("{} ", valueTypeName(needed)) : "";
  fail("{} {} is {}, but must be {}{}{}", roleOf(number), stated.name, arg.toString(), type,
       known == stated.text ? "" : known + ", which is ", statedText(shapes_, stated));
}

void SizeBinder::checkBounds(size_t size, const std::string& culprit) const {
  const ShapeStatement::Size& stated = shapes_.sizes[size];
  const std::optional<size_t> value = valueOf(size);
  if (value && (*value < stated.least || *value > stated.most))
    fail("{} {} is {}, but the shapes need {}", culprit, stated.name, *value, boundsText(stated));
}

void SizeBinder::derive(const FuncConfig& config) {
  for (size_t size = 0; size < shapes_.sizes.size() && !config.values().empty(); ++size) {
    const std::string& name = shapes_.sizes[size].name;
    if (!config.has(name)) continue;
    const auto value = config.get<int64_t>(name);
    if (value < 0) fail("the key {} is {}, but as a size it must not be negative", name, value);
    sizes_.values_[size] = value;
    checkBounds(size, "the key");
  }
  if (!shapes_.rule) return;
  shapes_.rule(config, sizes_);
  for (size_t size = 0; size < shapes_.sizes.size(); ++size) checkBounds(size, "the size");
}

TensorShape SizeBinder::shapeOf(size_t number) const {
  const ShapeStatement::Argument& stated = shapes_.argument(number);
  const auto unknown = [&](const std::string& what) {
    fail("{} of {} {} is not known from the inputs or the keys, so the caller must bring it", what,
         roleOf(number), stated.name);
  };
  if (stated.batched && !batchRank_) unknown("the batch");
  std::vector<size_t> dims(batch_, batch_ + (stated.batched ? batchRank_.value_or(0) : 0));
  for (const size_t size : stated.sizes) {
    if (!valueOf(size)) unknown("the size " + shapes_.sizes[size].name);
    dims.push_back(sizes_.values_[size]);
  }
  return TensorShape(std::move(dims));
}

FunctionSchema schemaOf(std::string help, const std::string& statement,
                        std::vector<ValueType> types, SizeRule rule) {
  if (types.empty() || types.size() > kValueTypes.size())
    fail("the statement of shapes {:?} needs one or more different types", statement);
  auto shapes = std::make_shared<ShapeStatement>(parseShapes(statement));
  shapes->types = std::move(types);
  shapes->rule = std::move(rule);
  FunctionSchema schema{
      std::move(help), {}, schemasOf(*shapes, shapes->inputs), schemasOf(*shapes, shapes->outputs)};
  schema.outputSpecs = [shapes](const FuncConfig& config, const BufferArgs& inputs) {
    SizeBinder binder(*shapes);
    for (size_t i = 0; i < shapes->inputs.size(); ++i) binder.take(i, inputs[i]);
    binder.derive(config);
    for (size_t i = 0; i < shapes->inputs.size(); ++i) binder.take(i, inputs[i]);
    std::vector<OutputSpec> specs;
    for (size_t i = shapes->inputs.size(); i < shapes->argumentCount(); ++i)
      specs.push_back({shapes->argument(i).typeFor(binder.sharedType()), binder.shapeOf(i)});
    return specs;
  };
  schema.shapes = std::move(shapes);
  return schema;
}

NamedSizes FunctionSchema::sizesOf(const FuncConfig& config, const BufferArgs& inputArgs,
                                   const BufferArgs& outputArgs) const {
  if (!shapes) fail("the schema has no statement of shapes; make it with schemaOf");
  SizeBinder binder(*shapes);
  const auto takeWhatIsRead = [&] {
    for (size_t i = 0; i < inputArgs.size(); ++i) binder.take(i, inputArgs[i]);
    for (size_t i = 0; i < outputArgs.size(); ++i) {
      if (outputs[i].has(ArgSchema::kInPlace)) binder.take(inputs.size() + i, outputArgs[i]);
    }
  };
  takeWhatIsRead();
  // The keys and the rule may say otherwise than the arguments did.
  if (shapes->rule || !config.values().empty()) {
    binder.derive(config);
    takeWhatIsRead();
  }
  for (size_t i = 0; i < outputArgs.size(); ++i) {
    binder.take(inputs.size() + i, outputArgs[i]);
    if (outputArgs[i].getArgType() == ADD_TO && !outputs[i].has(ArgSchema::kMayAdd))
      fail("output {} cannot be ADD_TO", outputs[i].name);
  }
  return binder.sizes();
}

}  // namespace paddle
