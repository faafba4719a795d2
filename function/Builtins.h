// The library's own side of the registry.
#pragma once

#include <map>
#include <string>

#include "paddle/function/Function.h"

namespace paddle {

using FunctionTable = std::map<std::string, ClassRegistrar<FunctionBase>::Creator>;

/// By the name of each family, which is its folder's. It is an explicit list, because a static
/// library drops objects that only register themselves.
std::map<std::string, FunctionTable> builtinFamilies();

/// The family of a built-in function such as "Geqrf-CPU", and nothing for a host's function.
std::string familyOf(const std::string& name);

using Registrations = std::vector<std::pair<std::string, ClassRegistrar<FunctionBase>::Creator>>;

/// While it lives, what this thread registers goes to a list, and not to the registry. A name that
/// is taken then cannot throw from a plugin's static initialiser, which would end the program.
class DeferredRegistration {
 public:
  explicit DeferredRegistration(Registrations& list);
  ~DeferredRegistration();
  DeferredRegistration(const DeferredRegistration&) = delete;
  DeferredRegistration& operator=(const DeferredRegistration&) = delete;

 private:
  Registrations* outer_;
};

}  // namespace paddle
