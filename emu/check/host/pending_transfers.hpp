// Notices a host that changes memory while a transfer from or to it is pending, or never waits for one.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "emu/report/finding.hpp"

namespace gcn::check {

/// The host's side of a transfer, row by row.
struct HostRows {
  std::vector<std::span<const std::byte>> rows;
  bool is_destination = false;
};

class PendingTransfers {
 public:
  void add(std::string description, HostRows memory);
  /// Call it before any command runs, since that may change the memory rightly. It forgets all transfers.
  std::vector<emu::Finding> take_changed();
  /// For a program that ends: those into its memory, which it may have read too early. It forgets all too.
  std::vector<emu::Finding> take_unawaited();

 private:
  struct Transfer {
    std::string description;
    HostRows memory;
    size_t hash;
  };

  std::vector<Transfer> transfers_;
};

}  // namespace gcn::check
