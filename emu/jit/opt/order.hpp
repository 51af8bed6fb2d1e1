// The order in which the nodes of a region are placed in stages. Whatever the guest could see comes last.
#pragma once

#include "emu/jit/ir/region.hpp"

namespace gcn::emu::jit {

/// Of the nodes that are needed.
struct Order {
  /// First the guards and what they need. The rest, which is behind them, can go straight to its VGPR.
  List<Value> before_stores;
  size_t for_guards = 0;
  /// With what follows from an atomic's result.
  List<Value> stores;
  List<Value> register_writes;
};

Order order_of(const Region& region);

}  // namespace gcn::emu::jit
