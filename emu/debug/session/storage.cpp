// The part of Debuggee that reads and writes registers and memory.
#include <algorithm>
#include <utility>

#include "emu/debug/error.hpp"
#include "emu/debug/session/debuggee.hpp"
#include "emu/semantics/memory/apertures.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::debug {
namespace {

constexpr uint64_t kDwordBytes = 4;

bool lies_within(uint64_t address, uint64_t count, uint64_t size) {
  return address <= size && count <= size - address;
}

/// Finds the host's bytes behind a location. They are writable, since the engine's state is, though
/// observers are shown it as constant.
class StorageMap {
 public:
  StorageMap(const emu::Launch& launch, const WaveView& view, unsigned lane)
      : device_(launch.device()),
        dispatch_(launch.dispatch()),
        wave_(const_cast<emu::Wave&>(view.wave)),
        lds_(view.lds),
        lane_(lane) {}

  /// Calls `visit(host bytes, their offset in the whole)`: registers and scratch are contiguous only by
  /// dword.
  template <class Visit>
  void for_each_run(const Location& location, uint64_t count, Visit visit) const {
    for (uint64_t done = 0; done < count;) {
      const uint64_t address = location.address + done;
      const uint64_t size = differs_by_lane(location.space)
                                ? std::min(count - done, kDwordBytes - address % kDwordBytes)
                                : count;
      visit(std::span(host_bytes(location.space, address, size), size), done);
      done += size;
    }
  }

 private:
  emu::Lanes& vector_register(uint64_t number) const {
    const bool is_agpr = number >= isa::kFirstAgpr;
    const uint64_t in_file = is_agpr ? number - isa::kFirstAgpr : number;
    const uint32_t allocated = is_agpr ? dispatch_.agprs_per_wave() : dispatch_.vgprs_per_wave();
    if (in_file < allocated) return wave_.vgpr[number];
    throw Error("{}{} is out of range: the wave has {} {}GPRs", is_agpr ? 'a' : 'v', in_file, allocated,
                is_agpr ? 'A' : 'V');
  }

  std::byte* host_bytes(Space space, uint64_t address, uint64_t count) const {
    switch (space) {
      case Space::global: return global_bytes(address, count);
      case Space::lds:
        if (lies_within(address, count, lds_.size())) return const_cast<std::byte*>(lds_.data()) + address;
        throw Error("LDS byte {} is outside the workgroup's window of {} bytes",
                    std::max<uint64_t>(address, lds_.size()), lds_.size());
      case Space::gds: return within(device_.gds().contents.bytes, address, count, "GDS");
      case Space::scratch: return scratch_bytes(address, count);
      case Space::vgpr:
        return within(vector_register(address / kDwordBytes)[lane_], address % kDwordBytes, count,
                      "the register");
      case Space::sgpr: return within(wave_.sgpr, address, count, "the scalar registers");
      case Space::scc: return within(wave_.scc, address, count, "scc");
      case Space::mode: return within(wave_.mode.bits, address, count, "mode");
      default: return within(wave_.pc, address, count, "pc");
    }
  }

  template <class Object>
  static std::byte* within(Object& object, uint64_t address, uint64_t count, std::string_view name) {
    if (!lies_within(address, count, sizeof object)) throw Error("that reaches outside {}", name);
    return reinterpret_cast<std::byte*>(&object) + address;
  }

  std::byte* global_bytes(uint64_t address, uint64_t count) const {
    if (const emu::Region* region = device_.memory().find(address, count)) return region->host(address);
    throw Error("cannot access {:#x}: {}", address, device_.memory().describe(address, count));
  }

  std::byte* scratch_bytes(uint64_t address, uint64_t count) const {
    const uint64_t size = wave_.scratch.size() / emu::kWaveSize;
    if (!lies_within(address, count, size))
      throw Error("private byte {} is outside the work-item's {} bytes", address, size);
    return wave_.scratch.reach(emu::Scratch::position_of(address, lane_), count);
  }

  emu::Device& device_;
  const emu::Dispatch& dispatch_;
  emu::Wave& wave_;
  std::span<const std::byte> lds_;
  unsigned lane_;
};

}  // namespace

Location Debuggee::resolve(const Location& location) const {
  if (location.space != Space::global) return location;
  const emu::Apertures apertures = emu::apertures_of(dispatch().target);
  if (apertures.is_shared(location.address)) return {Space::lds, location.address - apertures.shared_base};
  if (apertures.is_private(location.address))
    return {Space::scratch, location.address - apertures.private_base};
  return location;
}

void Debuggee::read(const WaveView& view, unsigned lane, const Location& location,
                    std::span<std::byte> bytes) const {
  StorageMap(launch_, view, location.lane.value_or(lane))
      .for_each_run(resolve(location), bytes.size(), [&](std::span<std::byte> host, uint64_t offset) {
        std::ranges::copy(host, bytes.subspan(offset).begin());
      });
  if (location.space == Space::pc && bytes.size() == sizeof(uint64_t)) {
    store_bytes(bytes.data(), launch_.module().to_object(view.wave.pc));
  }
}

void Debuggee::write(WaveId id, unsigned lane, const Location& location, std::vector<std::byte> bytes) const {
  const Location place = resolve(location);
  if (view(id).wave.status == emu::WaveStatus::ended && place.space != Space::global) {
    throw Error("{} has ended", describe(id));
  }
  // Whatever is wrong must show now, and not in a replay.
  std::vector<std::byte> old_bytes(bytes.size());
  read(view(id), lane, location, old_bytes);
  if (place.space == Space::global &&
      !launch_.device().memory().region_at(place.address)->allows_store_at(place.address)) {
    throw Error("{:#x} is read-only", place.address);
  }
  if (place.space == Space::pc) {
    if (bytes.size() != sizeof(uint64_t)) throw Error("pc can only be set whole");
    store_bytes(bytes.data(),
                launch_.module().to_guest(instruction_address(load_bytes<uint64_t>(bytes.data()))));
  }
  timeline_.intervene([*this, id, place, lane = location.lane.value_or(lane), contents = std::move(bytes)] {
    if (place.space == Space::global) timeline_.preserve(place.address, contents.size());
    StorageMap(launch_, view(id), lane)
        .for_each_run(place, contents.size(), [&](std::span<std::byte> host, uint64_t offset) {
          std::copy_n(&contents[offset], host.size(), host.begin());
        });
  });
}

uint64_t Debuggee::extent_of_argument_at(const Location& location) const {
  for (const emu::PlacedArgument& placed : launch_.arguments()) {
    const emu::Region* region = launch_.device().memory().region_at(placed.bare_pointer);
    if (region != nullptr && location.space == Space::global && region->holds(location.address, 1))
      return region->end() - location.address;
    const emu::Argument& argument = placed.argument;
    const bool is_local = argument.kind == emu::Argument::Kind::local;
    if (!is_local && (argument.kind != emu::Argument::Kind::buffer || !argument.buffer)) continue;
    if (location.space != (is_local ? Space::lds : Space::global)) continue;
    const uint64_t offset = location.address - (is_local ? placed.lds_offset : argument.buffer->address());
    const uint64_t size = is_local ? argument.local_bytes : argument.buffer->size();
    if (offset < size) return size - offset;
  }
  return 0;
}

}  // namespace gcn::debug
