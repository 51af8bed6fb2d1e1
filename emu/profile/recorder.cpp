#include "emu/profile/recorder.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/codec/matrix_passes.hpp"

namespace gcn::profile {

LaunchProfile describe_launch(const emu::Launch& launch) {
  const emu::Dispatch& dispatch = launch.dispatch();
  const emu::GroupDemand demand =
      demand_of(launch.device().target(), launch.kernel(), dispatch.demand().items, dispatch.lds_bytes);
  return {.occupancy = {dispatch.target, demand, launch.device().max_group_lds()},
          .compute_units = dispatch.compute_units,
          .workgroups = dispatch.total_groups(),
          .lds_variables = launch.lds_variables()};
}

Recorder::Recorder(const emu::Launch& launch, KernelProfile& profile)
    : launch_(launch),
      profile_(profile),
      this_launch_(describe_launch(launch)),
      buffer_map_(launch.module()) {}

emu::Interest Recorder::subscribe(const emu::Site& site) {
  const emu::Module& module = launch_.module();
  const auto [entry, is_new] = profile_.instructions.try_emplace(module.to_object(site.pc));
  InstructionProfile& instruction = entry->second;
  if (is_new) {
    instruction.text = module.disassemble(site.pc);
    if (const isa::LineRow* row = module.line_at(site.pc)) instruction.source = {row->file, row->line};
  }
  const isa::Operation& operation = isa::operation(site.instruction.op);
  if (site.number >= sites_.size()) sites_.resize(site.number + 1);
  sites_[site.number] = {&instruction, operation.reads.exec && operation.unit >= isa::Unit::vector_alu,
                         operation.op == isa::Op::s_barrier};
  if (const isa::Matrix& matrix = operation.matrix) {
    SiteNote& note = sites_[site.number];
    note.obeys_exec = false;
    note.matrix_passes = isa::matrix_passes(launch_.dispatch().target, site.instruction);
    note.multiply_adds = emu::kWaveSize * matrix.a_per_lane() * matrix.size;
  }
  return {.before = true, .accesses = true};
}

void Recorder::before(const emu::Running& now, const emu::Site& site) {
  settle();
  const SiteNote& note = sites_[site.number];
  Counts& counts = note.profile->counts;
  ++counts.executed;
  if (note.is_barrier) ++counts.barriers;
  if (note.matrix_passes != 0) {
    ++counts.matrix_executed;
    counts.matrix_passes += note.matrix_passes;
    counts.matrix_multiply_adds += note.multiply_adds;
  }
  if (note.obeys_exec) {
    ++counts.vector_executed;
    counts.active_lanes += std::popcount(now.wave.exec());
  }
}

void Recorder::on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) {
  pending_.instruction = sites_[site.number].profile;
  switch (access.space) {
    case emu::Space::lds: return add_lds(access);
    case emu::Space::global:
      pending_.global.add(access);
      pending_.reads_global = access.reads();
      pending_.is_scalar = access.scalar;
      pending_.group = &groups_.try_emplace(now.group.residency.number, buffer_map_).first->second;
      return pending_.group->count_bytes(access);
    case emu::Space::scratch:
      pending_.reaches_scratch = true;
      pending_.instruction->counts.scratch_bytes +=
          uint64_t{access.bytes} * std::popcount(access.performed());
      return;
    case emu::Space::gds: return;
  }
}

void Recorder::add_lds(const emu::Access& access) {
  const isa::Target& target = launch_.dispatch().target;
  const BankRule rule = bank_rule(target, access);
  const unsigned first_group =
      target.lds_groups_lanes_by_width && !pending_.lds.empty() ? BankRule::kMostGroups : 0;
  pending_.banks = rule.banks;
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    pending_.lds.push_back({static_cast<uint32_t>(access.address[lane]), access.bytes,
                            static_cast<uint8_t>(lane),
                            static_cast<uint8_t>(first_group + rule.group_of(lane))});
  });
}

void Recorder::settle_lds(InstructionProfile& instruction) {
  const BankConflicts conflicts = conflicts_of(pending_.lds, pending_.banks);
  Counts& counts = instruction.counts;
  ++counts.lds_accesses;
  counts.lds_passes += conflicts.passes;
  counts.extra_lds_passes += conflicts.extra_passes();
  counts.conflict_ways = std::max(counts.conflict_ways, conflicts.ways);
  if (instruction.keep_if_worst(conflicts, pending_.lds)) worst_turns_[&instruction] = turn_;
}

void Recorder::settle() {
  if (pending_.instruction == nullptr) return;
  InstructionProfile& instruction = *std::exchange(pending_.instruction, nullptr);
  if (!pending_.lds.empty()) settle_lds(instruction);
  const uint32_t line_bytes = launch_.dispatch().target.cache_line_bytes;
  const uint64_t lines = pending_.global.count(line_bytes);
  if (lines != 0) pending_.group->mark(pending_.global, pending_.reads_global);
  // Scalar loads cannot be scattered, and would only dilute the average of their source line.
  if (lines != 0 && !pending_.is_scalar) {
    ++instruction.counts.global_accesses;
    instruction.counts.lines_touched += lines;
    instruction.counts.extra_lines += lines - pending_.global.least(line_bytes);
  }
  if (std::exchange(pending_.reaches_scratch, false)) ++instruction.counts.scratch_accesses;
  pending_.lds.clear();
  pending_.global.clear();
}

void Recorder::group_begins(const emu::Workgroup& group) {
  const emu::Residency& residency = group.residency;
  if (residency.lds.size == 0 || residency.compute_unit >= LaunchProfile::kMostUnits) return;
  std::vector<WindowUse>& uses = this_launch_.windows[residency.compute_unit];
  if (uses.size() < LaunchProfile::kMostWindowUses) uses.push_back({residency.number, residency.lds});
}

void Recorder::group_ends(const emu::Workgroup& group) {
  settle();
  if (const auto ended = groups_.extract(group.residency.number)) add_buffers(ended.mapped());
}

/// The runtime's own regions, such as the kernel's arguments, are read-only.
bool Recorder::is_users_memory(const emu::Region& region) const {
  const auto is_in_region = [&](const emu::PlacedArgument& placed) {
    return placed.argument.buffer && placed.argument.buffer->whole().address() == region.address;
  };
  if (launch_.is_in_hostcall_buffer(region.address)) return false;
  return region.permission != emu::Permission::read_only ||
         std::any_of(launch_.arguments().begin(), launch_.arguments().end(), is_in_region);
}

void Recorder::add_buffers(const GroupTraffic& traffic) {
  for (const auto& [start, use] : traffic.by_buffer()) {
    const emu::Region* region = buffer_map_.region_at(start);
    if (region == nullptr || !is_users_memory(*region)) continue;
    const isa::Symbol* variable = buffer_map_.variable_at(start);
    // Many allocations may have been made on one line.
    const emu::PlacedArgument* pointer = launch_.bare_pointer_into(*region);
    BufferProfile& buffer =
        profile_.buffers[variable != nullptr  ? "variable '" + isa::demangled(variable->name) + "'"
                         : pointer != nullptr ? pointer->label + ", " + region->name
                                              : region->name];
    buffer.size = std::max(buffer.size, variable != nullptr ? variable->size : region->size);
    ++buffer.workgroups;
    buffer.bytes_read += use.bytes_read;
    buffer.bytes_written += use.bytes_written;
    buffer.distinct_bytes_read += use.distinct_bytes_read;
    buffer.group_bytes = std::max(buffer.group_bytes, use.group_bytes);
  }
}

void Recorder::turn_begins(uint64_t rank) {
  settle();
  turn_ = rank;
}

void Recorder::end_groups() {
  settle();
  for (const auto& [number, traffic] : groups_) add_buffers(traffic);
  groups_.clear();
}

void Recorder::add(std::span<const Recorder* const> members) {
  // Of equally bad conflicts, the earliest is shown.
  std::multimap<uint64_t, std::pair<uint64_t, const InstructionProfile*>> by_turn;
  for (const Recorder* member : members) {
    for (const auto& [pc, instruction] : member->profile_.instructions) {
      const auto worst = member->worst_turns_.find(&instruction);
      by_turn.emplace(worst != member->worst_turns_.end() ? worst->second : 0, std::pair(pc, &instruction));
    }
    for (const auto& [name, buffer] : member->profile_.buffers) profile_.buffers[name] += buffer;
    for (const auto& [unit, later] : member->this_launch_.windows) {
      std::vector<WindowUse>& uses = this_launch_.windows[unit];
      uses.insert(uses.end(), later.begin(), later.end());
      uses.resize(std::min(uses.size(), LaunchProfile::kMostWindowUses));
    }
  }
  for (const auto& [turn, entry] : by_turn) profile_.add(entry.first, *entry.second);
}

void Recorder::finish(const emu::Statistics& statistics) {
  end_groups();
  std::erase_if(profile_.instructions, [](const auto& entry) { return entry.second.counts.executed == 0; });
  ++profile_.launches;
  profile_.statistics += statistics;
  this_launch_.wave_instructions = statistics.wave_instructions;
  if (statistics.wave_instructions > profile_.largest_launch.wave_instructions) {
    profile_.largest_launch = std::move(this_launch_);
  }
}

}  // namespace gcn::profile
