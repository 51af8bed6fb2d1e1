#include "emu/check/host/pending_transfers.hpp"

#include <fmt/core.h>

#include <functional>
#include <string_view>
#include <utility>

namespace gcn::check {
namespace {

size_t hash_of_rows(const HostRows& memory) {
  size_t hash = 0;
  for (const std::span<const std::byte> row : memory.rows)
    hash = hash * 31 + std::hash<std::string_view>()({reinterpret_cast<const char*>(row.data()), row.size()});
  return hash;
}

}  // namespace

void PendingTransfers::add(std::string description, HostRows memory) {
  const size_t hash = hash_of_rows(memory);
  transfers_.push_back({std::move(description), std::move(memory), hash});
}

std::vector<emu::Finding> PendingTransfers::take_changed() {
  std::vector<emu::Finding> findings;
  for (const Transfer& transfer : std::exchange(transfers_, {})) {
    if (hash_of_rows(transfer.memory) == transfer.hash) continue;
    findings.push_back({.kind = emu::FindingKind::host_race,
                        .message = fmt::format("the host changed the {} of {} while that was pending; wait "
                                               "for the transfer first",
                                               transfer.memory.is_destination ? "destination" : "source",
                                               transfer.description)});
  }
  return findings;
}

std::vector<emu::Finding> PendingTransfers::take_unawaited() {
  std::vector<emu::Finding> findings;
  for (const Transfer& transfer : std::exchange(transfers_, {})) {
    if (!transfer.memory.is_destination) continue;
    findings.push_back(
        {.kind = emu::FindingKind::host_race,
         .severity = Severity::note,
         .message = fmt::format(
             "the program ended without waiting for {}; if it read the destination, it got the old contents",
             transfer.description)});
  }
  return findings;
}

}  // namespace gcn::check
