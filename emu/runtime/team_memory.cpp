#include "emu/runtime/team_memory.hpp"

#include <algorithm>

namespace gcn::emu {

const isa::ArgumentMetadata* metadata_of(const Launch& launch, const PlacedArgument& placed) {
  if (!launch.kernel().metadata) return nullptr;
  const std::vector<isa::ArgumentMetadata>& arguments = launch.kernel().metadata->args;
  const auto found = std::ranges::find(arguments, placed.kernarg_offset, &isa::ArgumentMetadata::offset);
  return found != arguments.end() ? &*found : nullptr;
}

bool is_declared_input(const isa::ArgumentMetadata& argument) {
  return argument.value_kind == "global_buffer" &&
         (argument.is_const || argument.address_space == "constant" || argument.actual_access == "read_only");
}

void Territory::add_bytes(uint64_t line, AccessKind kind, uint64_t dwords, uint8_t bytes) {
  if (!latest_->bytes) latest_->bytes = std::make_unique<std::array<Plane, 4>>();
  for_each_lane(bytes, [&](unsigned byte) {
    (*latest_->bytes)[byte][line % kLinesInPage][static_cast<size_t>(kind)] |= dwords;
  });
}

bool Territory::clash(const Plane& one, const Plane& other) {
  uint64_t shared = 0;
  for (size_t line = 0; line < kLinesInPage; ++line) {
    const auto& [loaded, stored, updated] = one[line];
    const auto& [they_loaded, they_stored, they_updated] = other[line];
    shared |= (they_loaded & (stored | updated)) | (they_updated & (loaded | stored)) |
              (they_stored & (loaded | stored | updated));
  }
  return shared != 0;
}

bool Territory::clash(const Page& one, const Page& other) {
  bool clashes = clash(one.dwords, other.dwords);
  for (size_t byte = 0; byte < 4; ++byte) {
    if (one.bytes) clashes |= clash((*one.bytes)[byte], other.dwords);
    if (other.bytes) clashes |= clash(one.dwords, (*other.bytes)[byte]);
    if (one.bytes && other.bytes) clashes |= clash((*one.bytes)[byte], (*other.bytes)[byte]);
  }
  return clashes;
}

void Territory::join(Plane& ours, const Plane& theirs) {
  for (size_t line = 0; line < kLinesInPage; ++line) {
    for (size_t kind = 0; kind < ours[line].size(); ++kind) ours[line][kind] |= theirs[line][kind];
  }
}

bool Territory::annex(Territory& other) {
  // This leaves behind the pages that both have.
  pages_.merge(other.pages_);
  other.latest_ = nullptr;
  for (auto& [number, theirs] : other.pages_) {
    Page& ours = pages_.at(number);
    if (clash(ours, theirs)) return false;
    join(ours.dwords, theirs.dwords);
    if (!ours.bytes) std::swap(ours.bytes, theirs.bytes);
    for (size_t byte = 0; theirs.bytes && byte < 4; ++byte) join((*ours.bytes)[byte], (*theirs.bytes)[byte]);
  }
  return true;
}

TeamLog::TeamLog(const Launch& launch)
    : own_(launch.store_log() == nullptr ? std::make_unique<StoreLog>(launch.device().memory()) : nullptr),
      stores_(own_ ? *own_ : *launch.store_log()) {}

}  // namespace gcn::emu
