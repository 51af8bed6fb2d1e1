#include "emu/debug/session/triggers.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "emu/debug/error.hpp"
#include "emu/debug/expr/arithmetic.hpp"
#include "emu/debug/expr/evaluate.hpp"
#include "emu/debug/session/wave_environment.hpp"

namespace gcn::debug {
namespace {

/// The number or vector within a watched array or structure that holds one byte.
struct WatchedPart {
  std::string name;
  const Type* type = nullptr;
  uint64_t offset = 0;
};

WatchedPart part_holding(const Breakpoint& watchpoint, uint64_t byte) {
  const bool is_plain = watchpoint.subject.find_first_of("@*( ") == std::string::npos;
  WatchedPart part{watchpoint.subject, watchpoint.watched.type};
  if (!is_plain && !part.type->is_scalar()) part.name = "(" + part.name + ")";
  for (;;) {
    const Type& type = *part.type;
    const uint64_t inside = byte - part.offset;
    if (type.is(Type::Kind::array)) {
      const uint64_t index = inside / type.element->size;
      const uint64_t offset = index * type.element->size;
      part = {fmt::format("{}[{}]", part.name, type.indexed_by_byte ? offset : index), type.element,
              part.offset + offset};
      continue;
    }
    const auto member = std::ranges::find_if(
        type.members, [&](const Type::Member& m) { return inside - m.offset < m.type->size; });
    if (member == type.members.end()) return part;
    part = {member->name.empty() ? part.name : part.name + "." + member->name, member->type,
            part.offset + member->offset};
  }
}

emu::LaneMask lanes_touching(const emu::Access& access, emu::LaneMask lanes, uint64_t address,
                             uint64_t size) {
  emu::LaneMask touching = 0;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    if (access.address[lane] < address + size && address < access.address[lane] + access.bytes)
      touching |= emu::lane_bit(lane);
  });
  return touching;
}

bool concerns(const Breakpoint& watchpoint, WaveId wave, const emu::Access& access) {
  if (watchpoint.kind == Breakpoint::Kind::write && !access.writes()) return false;
  if (watchpoint.kind == Breakpoint::Kind::read && !access.reads()) return false;
  switch (watchpoint.watched.location.space) {
    case Space::global: return access.space == emu::Space::global;
    case Space::gds: return access.space == emu::Space::gds;
    case Space::lds: return access.space == emu::Space::lds && wave.group == watchpoint.watched.owner.group;
    default: return false;
  }
}

bool is_in_frame_of(const Watched& watched, const WaveView& view) {
  return view.calls.size() >= watched.calls.size() &&
         std::ranges::equal(watched.calls, view.calls.first(watched.calls.size()), {}, &Call::pc, &Call::pc);
}

}  // namespace

Triggers::Triggers(const Debuggee& debuggee, const std::vector<Breakpoint>& breakpoints, TypeTable& types)
    : debuggee_(debuggee),
      breakpoints_(breakpoints),
      types_(types),
      load_address_(debuggee.launch().module().to_guest(0)) {
  refresh();
}

void Triggers::refresh() {
  has_breakpoint_.clear();
  watchpoints_.clear();
  for (const Breakpoint& breakpoint : breakpoints_) {
    if (!breakpoint.is_enabled) continue;
    if (breakpoint.is_watchpoint()) watchpoints_.push_back({&breakpoint});
    for (const uint64_t address : breakpoint.addresses) {
      const uint64_t word = address / sizeof(uint32_t);
      if (has_breakpoint_.size() <= word) has_breakpoint_.resize(word + 1);
      has_breakpoint_[word] = 1;
    }
  }
}

/// A condition that depends on the lane holds if it does in any of `lanes`; the hit then names those.
bool Triggers::meets_condition(const Breakpoint& breakpoint, const WaveView& view, emu::LaneMask lanes,
                               Hit& hit) const {
  if (!breakpoint.condition) return true;
  WaveEnvironment environment(debuggee_, view, types_);
  const auto holds_in = [&](unsigned lane) {
    environment.set_lane(lane);
    return is_true(load(evaluate(breakpoint.condition->expression, environment), environment));
  };
  try {
    const bool holds_in_first = holds_in(lanes == 0 ? 0 : std::countr_zero(lanes));
    if (!environment.use().lane) return holds_in_first;
    hit.lanes = 0;
    emu::for_each_lane(lanes, [&](unsigned lane) { hit.lanes |= holds_in(lane) ? emu::lane_bit(lane) : 0; });
    return hit.lanes != 0;
  } catch (const Error& error) {
    hit.problem = error.what();
    return true;
  }
}

std::vector<Hit> Triggers::breakpoints_hit(const emu::Running& now, const emu::Site& site) const {
  const uint64_t address = site.pc - load_address_;
  const WaveView view = debuggee_.view(now);
  std::vector<Hit> hits;
  for (const Breakpoint& breakpoint : breakpoints_) {
    if (!breakpoint.is_enabled || std::ranges::count(breakpoint.addresses, address) == 0) continue;
    const emu::LaneMask meant = breakpoint.audience.lanes_in(debuggee_, view.id);
    const emu::LaneMask lanes = meant & now.wave.exec();
    // A wave passes through a source line that none of its work-items takes.
    const bool is_source_line =
        debuggee_.symbols().debug_info().is_compiled() && !breakpoint.subject.starts_with('*');
    if ((is_source_line || breakpoint.audience.names_a_lane() ? lanes : meant) == 0) continue;
    Hit hit{.id = breakpoint.id, .lanes = breakpoint.audience.names_a_lane() ? lanes : 0};
    if (!meets_condition(breakpoint, view, lanes, hit)) continue;
    hit.title = breakpoint.title();
    hits.push_back(std::move(hit));
  }
  return hits;
}

std::vector<std::byte> Triggers::contents_of(const Watched& watched, const WaveView& view) const {
  const uint64_t size = watched.type->size;
  std::vector<std::byte> bytes(size * std::bit_width(watched.lanes));
  emu::for_each_lane(watched.lanes, [&](unsigned lane) {
    debuggee_.read(view, lane, watched.location, std::span(bytes).subspan(lane * size, size));
  });
  return bytes;
}

Value Triggers::loaded(Value value, const WaveView& view) const {
  value.bytes.resize(value.type->size);
  debuggee_.read(view, 0, *value.location, value.bytes);
  return value;
}

void Triggers::before(const emu::Running& now) {
  for (Watchpoint& watchpoint : watchpoints_) {
    const Watched& watched = watchpoint.breakpoint->watched;
    watchpoint.hit.reset();
    watchpoint.old_bytes.clear();
    if (!watched.belongs_to_a_wave() || watched.owner != WaveId::of(now)) continue;
    const WaveView view = debuggee_.view(now);
    if (is_in_frame_of(watched, view)) watchpoint.old_bytes = contents_of(watched, view);
  }
}

void Triggers::on_access(const emu::Running& now, const emu::Access& access) {
  const WaveId wave = WaveId::of(now);
  for (Watchpoint& watchpoint : watchpoints_) {
    const Breakpoint& breakpoint = *watchpoint.breakpoint;
    if (watchpoint.hit || !concerns(breakpoint, wave, access)) continue;
    emu::LaneMask lanes = lanes_touching(access, access.performed(), breakpoint.watched.location.address,
                                         breakpoint.watched.type->size);
    if (lanes != 0) lanes &= breakpoint.audience.lanes_in(debuggee_, wave);
    if (lanes != 0) watchpoint.hit = hit_of_access(breakpoint, debuggee_.view(now), access, lanes);
  }
}

Hit Triggers::hit_of_access(const Breakpoint& breakpoint, const WaveView& view, const emu::Access& access,
                            emu::LaneMask lanes) const {
  const Location& start = breakpoint.watched.location;
  const WatchedPart part = part_holding(
      breakpoint, std::max(access.address[std::countr_zero(lanes)], start.address) - start.address);
  const Location place = start + part.offset;
  return {.lanes = access.scalar ? 0 : lanes_touching(access, lanes, place.address, part.type->size),
          .subject = part.name,
          .is_read = breakpoint.kind == Breakpoint::Kind::read || !access.writes(),
          .old_value = loaded(Value::at(*part.type, place), view)};
}

std::optional<Hit> Triggers::hit_of_change(const Watchpoint& watchpoint, const WaveView& view) const {
  const Breakpoint& breakpoint = *watchpoint.breakpoint;
  const Watched& watched = breakpoint.watched;
  const std::vector<std::byte> new_bytes = contents_of(watched, view);
  const uint64_t size = watched.type->size;
  const bool is_per_lane = differs_by_lane(watched.location.space);
  const emu::LaneMask meant = is_per_lane ? breakpoint.audience.lanes_in(debuggee_, view.id) : emu::kAllLanes;
  std::optional<Hit> hit;
  for (uint64_t byte = 0; byte < new_bytes.size(); ++byte) {
    const unsigned lane = byte / size;
    if (new_bytes[byte] == watchpoint.old_bytes[byte] || !emu::has_lane(meant, lane)) continue;
    if (!hit) {
      const WatchedPart part = part_holding(breakpoint, byte % size);
      const auto part_of = [&](const std::vector<std::byte>& bytes) {
        return Value{.type = watched.type, .bytes = bytes}.part(*part.type, lane * size + part.offset);
      };
      hit = Hit{
          .subject = part.name, .old_value = part_of(watchpoint.old_bytes), .new_value = part_of(new_bytes)};
    }
    if (is_per_lane) hit->lanes |= emu::lane_bit(lane);
  }
  return hit;
}

std::vector<Hit> Triggers::watchpoints_hit(const emu::Running& now, const emu::Site& site) {
  std::vector<Hit> hits;
  for (Watchpoint& watchpoint : watchpoints_) {
    if (!watchpoint.hit && watchpoint.old_bytes.empty()) continue;
    const Breakpoint& breakpoint = *watchpoint.breakpoint;
    const WaveView view = debuggee_.view(now);
    std::optional<Hit> hit = watchpoint.hit ? watchpoint.hit : hit_of_change(watchpoint, view);
    if (!hit || !meets_condition(breakpoint, view, hit->lanes != 0 ? hit->lanes : now.wave.exec(), *hit))
      continue;
    if (!hit->new_value) hit->new_value = loaded(*hit->old_value, view);
    hit->id = breakpoint.id;
    hit->title = breakpoint.title();
    hit->pc = site.pc - load_address_;
    hits.push_back(std::move(*hit));
  }
  return hits;
}

}  // namespace gcn::debug
