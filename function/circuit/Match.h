#pragma once

#include <type_traits>
#include <utility>
#include <variant>

namespace paddle {

template <class... Handlers>
struct Overloaded : Handlers... {  // NOLINT(misc-multiple-inheritance)
  using Handlers::operator()...;
};

/// Calls the handler that takes what the variant holds. Each alternative needs a handler, and none
/// may be generic, so a new alternative stops the build at every place that has to learn about it.
template <class Variant, class... Handlers>
decltype(auto) match(Variant&& variant, Handlers... handlers) {
  struct Unknown {};
  static_assert(!(std::is_invocable_v<Handlers, Unknown&> || ...), "a handler must name its type");
  return std::visit(Overloaded<Handlers...>{std::move(handlers)...},
                    std::forward<Variant>(variant));
}

}  // namespace paddle
