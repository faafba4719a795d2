#include "paddle/testing/ShapeCases.h"

#include <fmt/ranges.h>
#include <glog/logging.h>

#include <algorithm>
#include <set>

#include "paddle/function/Shapes.h"
#include "paddle/math/Fail.h"

namespace paddle {
namespace {

// Unequal, so that no two sizes can be mixed up unnoticed, and not multiples of a warp or a vector.
constexpr std::array<size_t, 6> kOdd = {33, 17, 7, 5, 3, 2};
constexpr std::array<size_t, 4> kSmall = {3, 5, 2, 4};
// Past the threads of one block, and past the blocks in a grid's second dimension.
constexpr size_t kLong = 4099;
constexpr size_t kManyItems = 66001;
// A case with a larger argument, or with more operations, is too slow for a reference.
constexpr size_t kMaxElements = size_t{1} << 21;
constexpr size_t kMaxOperations = size_t{1} << 27;

bool isBatched(const ShapeStatement& shapes) {
  for (size_t i = 0; i < shapes.argumentCount(); ++i) {
    if (shapes.argument(i).batched) return true;
  }
  return false;
}

SizeBinder bind(const ShapeStatement& shapes, const CaseRecipe& recipe) {
  SizeBinder binder(shapes);
  binder.chooseBatch(recipe.batch);
  for (size_t i = 0; i < shapes.sizes.size(); ++i)
    binder.choose(i, std::clamp(recipe.sizes[i], shapes.sizes[i].least, shapes.sizes[i].most));
  binder.derive(recipe.config);
  return binder;
}

std::string nameOf(const ShapeStatement& shapes, const CaseRecipe& recipe,
                   const SizeBinder& binder) {
  std::string name = valueTypeName(recipe.type);
  if (recipe.batch.ndims() > 0)
    name += fmt::format("_batch{}", fmt::join(recipe.batch.dims(), "x"));
  for (size_t i = 0; i < shapes.sizes.size(); ++i) {
    if (shapes.sizes[i].least != shapes.sizes[i].most)
      name += fmt::format("_{}{}", shapes.sizes[i].name, binder.valueOf(i).value_or(0));
  }
  if (recipe.layout != Layout::kRowMajor) name += fmt::format("_{}", layoutName(recipe.layout));
  return name + (recipe.argType == ADD_TO ? "_addTo" : "");
}

bool isAffordable(const FunctionSchema& schema, const CaseRecipe& recipe) {
  const SizeBinder binder = bind(*schema.shapes, recipe);
  for (size_t i = 0; i < schema.shapes->argumentCount(); ++i) {
    if (binder.shapeOf(i).getElements() > kMaxElements) return false;
  }
  return !schema.operations || schema.operations(binder.sizes()) <= kMaxOperations;
}

class RecipeBook {
 public:
  RecipeBook(const FunctionSchema& schema, ValueType type, const FuncConfig& config)
      : schema_(schema), count_(schema.shapes->sizes.size()), base_{type, config} {}

  std::vector<CaseRecipe> write() {
    add({}, all(1));
    add({2}, from(kSmall));
    add({0}, from(kSmall));
    add({2}, all(64));
    add({3}, all(count_ <= 2 ? 515 : 67));
    add({kManyItems}, from(kSmall));
    for (size_t size = 0; size < count_; ++size) {
      add({}, from(kOdd, size));
      for (const size_t value : {size_t{0}, size_t{1}, kLong}) {
        std::vector<size_t> sizes = from(kSmall);
        sizes[size] = value;
        add({2}, sizes);
      }
    }
    for (const Layout layout : {Layout::kRowMajor, Layout::kColumnMajor, Layout::kPadded,
                                Layout::kStrided, Layout::kReversed, Layout::kUnaligned})
      add({2, 3}, from(kOdd), layout);
    const auto mayAdd = [](const ArgSchema& output) { return output.has(ArgSchema::kMayAdd); };
    if (std::any_of(schema_.outputs.begin(), schema_.outputs.end(), mayAdd)) {
      for (const Layout layout : {Layout::kRowMajor, Layout::kStrided})
        add({2, 3}, from(kOdd), layout, ADD_TO);
    }
    return std::move(recipes_);
  }

 private:
  std::vector<size_t> all(size_t value) const { return std::vector(count_, value); }

  // The size `first` takes the first of the values.
  template <class Values>
  std::vector<size_t> from(const Values& values, size_t first = 0) const {
    std::vector<size_t> sizes(count_);
    for (size_t i = 0; i < count_; ++i) sizes[(first + i) % count_] = values[i % values.size()];
    return sizes;
  }

  // What is too large has its largest extent halved. What the rule refuses is left out.
  void add(std::vector<size_t> batch, std::vector<size_t> sizes, Layout layout = Layout::kRowMajor,
           ArgType argType = ASSIGN_TO) {
    if (!isBatched(*schema_.shapes)) batch.clear();
    try {
      for (;;) {
        const CaseRecipe recipe{base_.type, base_.config, TensorShape(batch),
                                sizes,      layout,       argType};
        if (isAffordable(schema_, recipe)) return recipes_.push_back(recipe);
        size_t* largest = nullptr;
        for (std::vector<size_t>* extents : {&batch, &sizes}) {
          for (size_t& extent : *extents) {
            if (largest == nullptr || extent > *largest) largest = &extent;
          }
        }
        if (largest == nullptr || *largest <= 2) return;
        *largest = *largest / 2 + 1;
      }
    } catch (const Exception& error) {
      VLOG(3) << "a case is left out: " << error.what();
    }
  }

  const FunctionSchema& schema_;
  size_t count_;
  CaseRecipe base_;
  std::vector<CaseRecipe> recipes_;
};

}  // namespace

Case caseOf(const FunctionSchema& schema, const CaseRecipe& recipe) {
  const ShapeStatement& shapes = *schema.shapes;
  const SizeBinder binder = bind(shapes, recipe);
  Case item{nameOf(shapes, recipe, binder), recipe.config};
  item.mayCancel = true;
  for (size_t i = 0; i < shapes.argumentCount(); ++i) {
    const bool isInput = i < shapes.inputs.size();
    const ArgSchema& described =
        isInput ? schema.inputs[i] : schema.output(i - shapes.inputs.size());
    CaseArg arg =
        CaseArg::random(shapes.argument(i).typeFor(recipe.type), binder.shapeOf(i), recipe.layout);
    if (described.sample) {
      // The sizes refer to the statement, which the case must therefore keep.
      arg.generate = [plain = arg.generate, sample = described.sample, sizes = binder.sizes(),
                      kept = schema.shapes](Random& random) {
        AnyArray array = plain(random);
        sample(valuesOf(array), random, sizes);
        return array;
      };
    }
    arg.isRead = described.has(ArgSchema::kInPlace);
    if (described.has(ArgSchema::kMayAdd)) arg.argType = recipe.argType;
    (isInput ? item.inputs : item.outputs).push_back(std::move(arg));
  }
  return item;
}

std::vector<Case> casesFromShapes(const FunctionSchema& schema) {
  std::vector<Case> cases;
  std::set<std::string> names;
  for (size_t number = 0; number < schema.sweepConfigs.size(); ++number) {
    FuncConfig config = schema.sweepConfigs[number];
    if (!schema.seedKey.empty() && !config.has(schema.seedKey)) config.set(schema.seedKey, 1);
    try {
      schema.checkConfig(config);
    } catch (const Exception& error) {
      fail("the sweep takes its keys from the schema's sweepConfigs, where {}", error.what());
    }
    const size_t before = cases.size();
    for (const ValueType type : schema.shapes->types) {
      for (const CaseRecipe& recipe : RecipeBook(schema, type, config).write()) {
        Case item = caseOf(schema, recipe);
        if (schema.sweepConfigs.size() > 1) item.name += fmt::format("_config{}", number);
        if (names.insert(item.name).second) cases.push_back(std::move(item));
      }
    }
    if (cases.size() == before) {
      fail(
          "the schema refuses all sizes that the sweep tries with {{{}}}; empty its sweepConfigs, "
          "and write cases",
          config.toString());
    }
  }
  return cases;
}

}  // namespace paddle
