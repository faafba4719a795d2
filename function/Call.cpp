#include "paddle/function/Call.h"

#include <algorithm>
#include <map>

#include "paddle/function/Function.h"
#include "paddle/math/io/File.h"

namespace paddle {
namespace {

struct WarmFunction {
  std::unique_ptr<FunctionBase> function;
  /// What `init` last got. Empty if the same keys could mean something else the next time.
  std::optional<FuncConfig> config;
};

// By the function's name and the GPU's number.
using WarmFunctions = std::map<std::pair<std::string, int>, WarmFunction>;

// Null while the thread ends, when the destructor of a host's object may still make a call.
WarmFunctions* warmFunctions() {
  thread_local bool gone = false;
  struct Holder {
    WarmFunctions functions;
    ~Holder() { gone = true; }
  };
  if (gone) return nullptr;
  thread_local Holder holder;
  return &holder.functions;
}

// An output decides before an input does. If all are empty, any device will do.
Place placeOf(const BufferArgs& inputs, const BufferArgs& outputs) {
  for (const BufferArgs* args : {&outputs, &inputs}) {
    for (size_t i = 0; i < args->size(); ++i) {
      Place place = Place::cpu();
      (*args)[i].forEachPart([&](const Array& part) {
        if (part.place().isGpu()) place = part.place();
      });
      if (place.isGpu()) return place;
    }
  }
  return Place::cpu();
}

bool sameKeys(const FuncConfig& a, const FuncConfig& b) {
  return std::equal(a.values().begin(), a.values().end(), b.values().begin(), b.values().end(),
                    [](const auto& x, const auto& y) {
                      return x.first == y.first && x.second.isSameAs(y.second);
                    });
}

void run(WarmFunction& warm, const BufferArgs& inputs, const BufferArgs& outputs,
         const FuncConfig& config) {
  if (!warm.config || !sameKeys(*warm.config, config)) {
    warm.config.reset();
    const FilesRead read;
    warm.function->init(config);
    if (read.paths().empty()) warm.config = config;
  }
  warm.function->calc(inputs, outputs);
}

BufferArgs listOf(std::initializer_list<CallItem> items, ArgType argType) {
  BufferArgs list;
  for (const CallItem& item : items) item.addTo(list, argType);
  return list;
}

}  // namespace

void call(const std::string& name, const BufferArgs& inputs, const BufferArgs& outputs,
          const FuncConfig& config) {
  const auto& registrar = FunctionBase::funcRegistrar_;
  const Place place = placeOf(inputs, outputs);
  std::optional<GpuScope> scope;
  if (place.isGpu()) scope.emplace(place.id);
  const bool isWhole = !typeOfFunction(name).empty() || registrar.hasType(name);
  WarmFunctions::key_type key(isWhole ? name : name + (place.isGpu() ? "-GPU" : "-CPU"), place.id);

  // It leaves the table for the call, since a host's kernel may call again, or release them all.
  WarmFunctions own;
  WarmFunctions& table = warmFunctions() != nullptr ? *warmFunctions() : own;
  WarmFunctions::node_type node = table.extract(key);
  if (node.empty()) {
    WarmFunction made{registrar.createByType(key.first)};
    node = own.extract(own.emplace(std::move(key), std::move(made)).first);
  }
  try {
    run(node.mapped(), inputs, outputs, config);
  } catch (...) {
    table.insert(std::move(node));
    throw;
  }
  table.insert(std::move(node));
}

void call(const std::string& name, std::initializer_list<CallItem> inputs,
          std::initializer_list<CallItem> outputs, const FuncConfig& config) {
  call(name, listOf(inputs, UNSPECIFIED), listOf(outputs, ASSIGN_TO), config);
}

void releaseCallMemory() {
  if (WarmFunctions* table = warmFunctions()) table->clear();
}

}  // namespace paddle
