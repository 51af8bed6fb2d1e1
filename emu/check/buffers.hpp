// What the checks know of the buffers of a launch.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "emu/runtime/launch.hpp"
#include "emu/state/region_table.hpp"

namespace gcn::check {

/// What a kernel's metadata says that an argument points to.
struct Pointee {
  enum class Kind : uint8_t {
    /// No metadata, or none with types: no compiler made this.
    untyped,
    /// char, uchar or void, which may stand for any type.
    bytes,
    numbers,
    /// Vectors of three numbers, which take the room of four.
    triples,
    /// A structure, or a typedef that is not known.
    named,
  };

  Kind kind = Kind::untyped;
  uint32_t number_bytes = 0;
  /// See emu::NamedPointee. Empty if it is not known.
  std::string_view layout;
  /// The address that the argument holds.
  uint64_t begin = 0;
};

struct BufferFacts {
  bool is_defined() const { return initialised == nullptr || initialised->is_full(); }

  /// Null where all counts as initialised, as in a code object.
  std::unique_ptr<emu::ByteSetEditor> initialised;
  uint64_t address = 0;
  uint64_t end = 0;
  /// The launch does not write it: it is read-only, or the twin's compiler has proved that. A member of a
  /// team also trusts `const`, since it gives up at a store.
  bool is_input = false;
  Pointee pointee;
  /// The sub-buffers of it that the kernel was given. Empty if it was given the whole.
  std::vector<const emu::PlacedArgument*> parts;
};

class Buffers {
 public:
  /// `team_mutex` guards the program. It is given only to a member of a team, which keeps what it has
  /// initialised to itself until `apply_drafts`.
  Buffers(const emu::Launch& launch, std::mutex* team_mutex);

  /// The address must lie in a region.
  const BufferFacts& at(uint64_t address) { return of(*memory_.region_at(address)); }
  const BufferFacts& of(const emu::Region& region) {
    return facts_.of(region, [&](BufferFacts& facts) { learn(region, facts); });
  }
  bool has_parts() const { return has_parts_; }
  void apply_drafts();

 private:
  void learn(const emu::Region& region, BufferFacts& facts);

  const emu::Launch& launch_;
  const emu::AddressSpace& memory_;
  std::mutex* team_mutex_;
  emu::RegionTable<BufferFacts> facts_;
  std::vector<emu::ByteSetEditor*> drafts_;
  bool has_parts_ = false;
};

}  // namespace gcn::check
