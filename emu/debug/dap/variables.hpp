#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emu/debug/dap/places.hpp"

namespace gcn::debug::dap {

/// A row of the client's tree of variables. It is an expression, so it is read, set and watched as one.
struct Item {
  std::string name;
  std::string expression;
  Focus focus;
  /// What to index for its elements, where that is not the expression itself.
  std::string indexed;
  /// For a row that only groups these elements.
  std::optional<isa::AddressRange> elements;
};

/// Scopes, their variables, and the values of expressions.
class Variables {
 public:
  Variables(Session& session, const Places& places) : session_(session), places_(places) {}

  /// References last while the launch stands still.
  void forget() { parents_.clear(); }

  Json scopes(const Json& arguments);
  Json list(const Json& arguments);
  Json evaluate(const Json& arguments);
  Json assign(const Item& item, const Json& arguments);
  /// The child "name" of "variablesReference"; without a reference, the name is an expression.
  Item item_named(const Json& arguments);

 private:
  struct Parent {
    /// Empty if the parent is a scope.
    std::optional<Item> item;
    /// A scope has all its children here, and an item those that the client has been shown.
    std::vector<Item> children;
  };

  size_t add(Parent parent);
  Parent& parent_named(const Json& arguments);
  Json describe(const Item& item, const Reading& reading, const Json& arguments);
  std::vector<Item> children_of(const Item& item, uint64_t first, uint64_t count);

  Session& session_;
  const Places& places_;
  /// By reference. A reference is never used again, so a stale one is refused.
  std::map<size_t, Parent> parents_;
  size_t references_made_ = 0;
};

}  // namespace gcn::debug::dap
