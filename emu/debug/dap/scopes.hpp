#pragma once

#include <string>
#include <vector>

#include "emu/debug/dap/variables.hpp"

namespace gcn::debug::dap {

struct ItemGroup {
  std::string name;
  /// The protocol's "presentationHint".
  std::string kind;
  std::vector<Item> items;
};

/// The scopes of a frame. Those that would be empty are left out.
std::vector<ItemGroup> scopes_of(Session& session, const Focus& focus);

}  // namespace gcn::debug::dap
