#include "paddle/function/Function.h"
#include "paddle/math/base/Fail.h"
#include "paddle/tools/command/Command.h"
#include "paddle/tools/command/Text.h"

namespace paddle {
namespace {

void printArguments(const char* title, const std::vector<ArgSchema>& args) {
  fmt::print("\n{}:{}\n", title, args.empty() ? " none" : "");
  for (const ArgSchema& arg : args) {
    fmt::print("  {:10} {}\n  {:10} {}{}{}{}{}{}{}\n", arg.name, arg.help, "", typeNames(arg.types),
               arg.has(ArgSchema::kMayBeSparse) ? "; dense or sparse" : "",
               arg.has(ArgSchema::kMayBeOnHost) ? "; on the host or the function's device" : "",
               arg.has(ArgSchema::kInPlace) ? "; changed in place" : "",
               arg.has(ArgSchema::kOptional) ? "; optional" : "",
               arg.has(ArgSchema::kRepeats) ? "; one or more" : "",
               arg.has(ArgSchema::kMayOverlap) ? "; may overlap an input" : "");
  }
}

void describe(const std::string& type) {
  const auto& registrar = FunctionBase::funcRegistrar_;
  const auto function =
      registrar.createByType(type + (registrar.hasType(type + "-CPU")   ? "-CPU"
                                     : registrar.hasType(type + "-GPU") ? "-GPU"
                                                                        : "-REF"));
  const FunctionSchema* schema = function->schema();
  if (schema == nullptr) fail("{} has no schema", type);
  fmt::print("{}: {}\n\nKeys:{}\n", type, schema->help, schema->keys.empty() ? " none" : "");
  for (const KeySchema& key : schema->keys) {
    fmt::print("  {:10} {}\n  {:10} {}; {}\n", key.name, key.help, "", keyTypeName(key.type),
               key.fallback.empty() ? "required" : "default: " + key.fallback);
  }
  printArguments("Inputs", schema->inputs);
  printArguments("Outputs", schema->outputs);
}

int list(const std::vector<std::string>& operands) {
  if (operands.size() > 1) fail("list takes at most one function, but got {}", operands.size());
  if (operands.size() == 1) {
    describe(functionTypeOf(operands[0]));
    return 0;
  }
  FunctionBase::funcRegistrar_.forEachType([](const std::string& name) {
    const auto function = FunctionBase::funcRegistrar_.createByType(name);
    const std::string help = function->schema() != nullptr ? function->schema()->help : "";
    fmt::print("{:22} {}\n", name, help.substr(0, help.find(". ")));
  });
  return 0;
}

}  // namespace

Command listCommand() {
  return {"list",
          "[FUNCTION]",
          "Lists the registry's names, or one function's keys and arguments.",
          {},
          "paddle_like list MulOp",
          list};
}

}  // namespace paddle
