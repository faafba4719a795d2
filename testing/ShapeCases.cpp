#include "paddle/testing/ShapeCases.h"

#include <fmt/ranges.h>
#include <glog/logging.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "paddle/function/Shapes.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

// Unequal, so that no two sizes can be mixed up unnoticed, and not multiples of a warp or a vector.
constexpr std::array<size_t, 6> kOdd = {33, 17, 7, 5, 3, 2};
constexpr std::array<size_t, 4> kSmall = {3, 5, 2, 4};
// Past the threads of one block, and past the blocks in a grid's second dimension.
constexpr std::array<size_t, 2> kLong = {1031, 4099};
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

const ArgSchema& described(const FunctionSchema& schema, size_t number) {
  return number < schema.inputs.size() ? schema.inputs[number]
                                       : schema.output(number - schema.inputs.size());
}

// As in a call: first the sizes of what is read, then the keys and the rule, and then the rest.
SizeBinder bind(const FunctionSchema& schema, const CaseRecipe& recipe) {
  const ShapeStatement& shapes = *schema.shapes;
  SizeBinder binder(shapes);
  binder.chooseBatch(recipe.batch);
  const auto choose = [&](size_t i) {
    if (!binder.valueOf(i))
      binder.choose(i, std::clamp(recipe.sizes[i], shapes.sizes[i].least, shapes.sizes[i].most));
  };
  for (size_t i = 0; i < shapes.argumentCount(); ++i) {
    if (i >= shapes.inputs.size() && !described(schema, i).has(ArgSchema::kInPlace)) continue;
    for (const size_t size : shapes.argument(i).sizes) choose(size);
  }
  binder.derive(recipe.config);
  for (size_t i = 0; i < shapes.sizes.size(); ++i) choose(i);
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
  if (recipe.only) name += "_" + shapes.argument(*recipe.only).name;
  return name + (recipe.argType == ADD_TO ? "_addTo" : "");
}

bool isAffordable(const FunctionSchema& schema, const CaseRecipe& recipe) {
  const SizeBinder binder = bind(schema, recipe);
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
    addIfTaken({}, all(1));
    addIfTaken({0}, from(kSmall));
    add({2}, from(kSmall));
    add({2}, all(64));
    add({3}, all(count_ <= 2 ? 515 : 67));
    add({kManyItems}, from(kSmall));
    for (size_t size = 0; size < count_; ++size) {
      const auto with = [&](size_t value) {
        std::vector<size_t> sizes = from(kSmall);
        sizes[size] = value;
        return sizes;
      };
      addIfTaken({2}, with(0));
      addIfTaken({2}, with(1));
      add({}, from(kOdd, size));
      for (const size_t value : kLong) add({2}, with(value));
    }
    if (!add({2, 3}, from(kOdd)) && !add({2, 3}, all(2))) {
      fail(
          "the schema refuses all sizes that the sweep tries with {{{}}}; empty its sweepConfigs, "
          "and write cases",
          base_.config.toString());
    }
    addVariants(recipes_.back());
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

  // The same sizes in other layouts. Where only one argument has one, no argument's strides can
  // stand in for another's.
  void addVariants(CaseRecipe plain) {
    const auto addWith = [&](Layout layout, ArgType argType, std::optional<size_t> only) {
      CaseRecipe& recipe = recipes_.emplace_back(plain);
      std::tie(recipe.layout, recipe.argType, recipe.only) = std::tie(layout, argType, only);
    };
    for (const Layout layout : {Layout::kColumnMajor, Layout::kPadded, Layout::kStrided,
                                Layout::kReversed, Layout::kUnaligned})
      addWith(layout, ASSIGN_TO, std::nullopt);
    // A batch of one dimension reaches a view without a scratch copy, whatever its stride.
    if (plain.batch.ndims() > 0) plain.batch = {plain.batch.getElements()};
    for (size_t i = 0; i < schema_.shapes->argumentCount(); ++i) {
      addWith(Layout::kStrided, ASSIGN_TO, i);
      if (i < schema_.inputs.size() && !schema_.inputs[i].sample)
        addWith(Layout::kBroadcast, ASSIGN_TO, i);
    }
    const auto mayAdd = [](const ArgSchema& output) { return output.has(ArgSchema::kMayAdd); };
    if (std::none_of(schema_.outputs.begin(), schema_.outputs.end(), mayAdd)) return;
    for (const Layout layout : {Layout::kRowMajor, Layout::kStrided})
      addWith(layout, ADD_TO, std::nullopt);
  }

  // What is too large has its largest extent halved.
  bool addIfTaken(std::vector<size_t> batch, std::vector<size_t> sizes) {
    if (!isBatched(*schema_.shapes)) batch.clear();
    try {
      for (;;) {
        const CaseRecipe recipe{base_.type, base_.config, TensorShape(batch), sizes};
        if (isAffordable(schema_, recipe)) {
          recipes_.push_back(recipe);
          return true;
        }
        size_t* largest = nullptr;
        for (std::vector<size_t>* extents : {&batch, &sizes}) {
          for (size_t& extent : *extents) {
            if (largest == nullptr || extent > *largest) largest = &extent;
          }
        }
        if (largest == nullptr || *largest <= 2) return false;
        *largest = *largest / 2 + 1;
      }
    } catch (const Exception&) {
      return false;
    }
  }

  // If the rule refuses the sizes, it tries others that lie further and further above them:
  // multiples, powers of two, and sizes that equal another.
  bool add(const std::vector<size_t>& batch, const std::vector<size_t>& wanted) {
    constexpr size_t kAttempts = 1200;
    Random random(1);
    std::vector<size_t> sizes = wanted;
    for (size_t attempt = 0; attempt < kAttempts; ++attempt) {
      if (addIfTaken(batch, sizes)) return true;
      const size_t reach = size_t{2} << attempt / 100;
      for (size_t i = 0; i < count_; ++i) {
        const size_t step = 1 + random.below(reach);
        const size_t power = size_t{1} << (64 - __builtin_clzll(wanted[i] + step - 1));
        const std::array<size_t, 5> choices = {wanted[i], wanted[i] + step,
                                               (wanted[i] + step - 1) / step * step, power,
                                               sizes[random.below(count_)]};
        sizes[i] = std::max(wanted[i], choices[random.below(choices.size())]);
      }
    }
    VLOG(3) << "the schema refuses a case with sizes near " << TensorShape(wanted).toString();
    return false;
  }

  const FunctionSchema& schema_;
  size_t count_;
  CaseRecipe base_;
  std::vector<CaseRecipe> recipes_;
};

}  // namespace

Case caseOf(const FunctionSchema& schema, const CaseRecipe& recipe) {
  const ShapeStatement& shapes = *schema.shapes;
  const SizeBinder binder = bind(schema, recipe);
  Case item{nameOf(shapes, recipe, binder), recipe.config};
  item.mayCancel = true;
  if (schema.sweepEpsilons)
    item.tolerance = Tolerance{INFINITY, 0, Tolerance::of(recipe.type, *schema.sweepEpsilons).norm};
  for (size_t i = 0; i < shapes.argumentCount(); ++i) {
    const ArgSchema& own = described(schema, i);
    CaseArg arg = CaseArg::random(shapes.argument(i).typeFor(recipe.type), binder.shapeOf(i),
                                  recipe.only.value_or(i) == i ? recipe.layout : Layout::kRowMajor);
    if (own.sample) {
      // The sizes refer to the statement, which the case must therefore keep.
      arg.generate = [plain = arg.generate, sample = own.sample, sizes = binder.sizes(),
                      kept = schema.shapes](Random& random) {
        AnyArray array = plain(random);
        sample(valuesOf(array), random, sizes);
        return array;
      };
    }
    arg.isRead = own.has(ArgSchema::kInPlace);
    if (own.has(ArgSchema::kMayAdd)) arg.argType = recipe.argType;
    (i < shapes.inputs.size() ? item.inputs : item.outputs).push_back(std::move(arg));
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
    for (const ValueType type : schema.shapes->types) {
      for (const CaseRecipe& recipe : RecipeBook(schema, type, config).write()) {
        Case item = caseOf(schema, recipe);
        if (schema.sweepConfigs.size() > 1) item.name += fmt::format("_config{}", number);
        if (names.insert(item.name).second) cases.push_back(std::move(item));
      }
    }
  }
  return cases;
}

}  // namespace paddle
