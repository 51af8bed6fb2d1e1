// Whether the members of a team have kept out of each other's way in global memory.
#include <algorithm>
#include <map>
#include <utility>

#include "emu/check/races/races.hpp"

namespace gcn::check {

void RaceCheck::survey(BufferHistory& buffer) {
  if (std::exchange(buffer.is_surveyed, true)) return;
  if (buffer.log.is_open()) buffer.log.add_to(territory_, common_.footprints);
  buffer.lines.for_each([&](uint64_t index, const LineHistory& line) {
    device_history_.add_to(territory_, buffer.first_line + index, line);
  });
}

// An open log of loads matters only if another member has written the buffer, and one of claims mostly needs
// no territory.
void RaceCheck::survey_territory() {
  for (BufferHistory* buffer : all_buffers_) {
    if (!buffer->log.is_open() || (buffer->has_stores && !buffer->log.is_all_claimed())) survey(*buffer);
  }
}

bool RaceCheck::have_kept_apart(std::span<RaceCheck* const> members) {
  struct Use {
    RaceCheck* member;
    BufferHistory* buffer;
  };
  std::map<uint64_t, std::vector<Use>> by_address;
  for (RaceCheck* member : members) {
    for (BufferHistory* buffer : member->all_buffers_)
      by_address[buffer->address].push_back({member, buffer});
  }
  for (const auto& [address, uses] : by_address) {
    if (std::ranges::none_of(uses, [](const Use& use) { return use.buffer->has_stores; })) continue;
    const bool is_all_claimed =
        std::ranges::all_of(uses, [](const Use& use) { return use.buffer->log.is_all_claimed(); });
    for (const auto& [member, buffer] : uses) {
      if (buffer->is_only_read) return false;
      if (!is_all_claimed) {
        member->survey(*buffer);
      } else if (buffer != uses.front().buffer && !uses.front().buffer->log.annex_claims(buffer->log)) {
        return false;
      }
    }
  }
  return std::ranges::all_of(members.subspan(1), [&](RaceCheck* member) {
    return members.front()->territory_.annex(member->territory_);
  });
}

}  // namespace gcn::check
