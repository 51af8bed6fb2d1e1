#include "emu/profile/profile_json.hpp"

#include <nlohmann/json.hpp>

#include "emu/profile/advice.hpp"
#include "emu/profile/ranking.hpp"

namespace gcn::profile {
namespace {

using Json = nlohmann::ordered_json;

/// Names and sources hold the user's bytes, which need not be UTF-8.
std::string json_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string one_element_per_line(const Json& array) {
  std::string text = "[";
  for (const Json& element : array) text += (text.size() == 1 ? "\n    " : ",\n    ") + json_text(element);
  return text + (array.empty() ? "]" : "\n  ]");
}

void put_counts(Json& json, const Counts& counts) {
  json["executed"] = counts.executed;
  json["conflict_ways"] = counts.conflict_ways;
  if (counts.vector_executed != 0) json["active_lanes"] = ratio(counts.active_lanes, counts.vector_executed);
  if (counts.barriers != 0) json["barriers"] = counts.barriers;
  if (counts.matrix_executed != 0) {
    json["matrix_executed"] = counts.matrix_executed;
    json["matrix_passes"] = counts.matrix_passes;
    json["matrix_multiply_adds"] = counts.matrix_multiply_adds;
  }
  if (counts.lds_accesses != 0) {
    json["lds_accesses"] = counts.lds_accesses;
    json["lds_passes"] = counts.lds_passes;
    json["extra_lds_passes"] = counts.extra_lds_passes;
  }
  if (counts.global_accesses != 0) {
    json["global_accesses"] = counts.global_accesses;
    json["lines_touched"] = counts.lines_touched;
    json["extra_lines"] = counts.extra_lines;
  }
  if (counts.scratch_accesses != 0) {
    json["scratch_accesses"] = counts.scratch_accesses;
    json["scratch_bytes"] = counts.scratch_bytes;
  }
}

void put_source(Json& json, const KernelProfile& profile, const SourceLine& source) {
  json["file"] = profile.file_of(source);
  json["line"] = source.line;
}

Json instruction_json(const KernelProfile& profile, uint64_t pc, const InstructionProfile& instruction) {
  Json json;
  json["pc"] = pc;
  put_source(json, profile, instruction.source);
  json["text"] = instruction.text;
  put_counts(json, instruction.counts);
  if (instruction.counts.lds_accesses != 0) {
    json["least_ways"] = instruction.worst_conflicts.least_ways;
    json["banks"] = instruction.worst_conflicts.banks;
  }
  json["kernel"] = isa::demangled(profile.kernel->name);
  json["program"] = profile.program->name();
  return json;
}

Json occupancy_json(const OccupancyAnalysis& analysis) {
  Json json;
  json["waves_per_cu"] = analysis.occupancy().waves_per_unit();
  json["workgroups_per_cu"] = analysis.occupancy().workgroups_per_unit;
  json["limited_by"] = Json::array();
  for (const emu::Resource resource : analysis.binding()) json["limited_by"].push_back(name_of(resource));
  json["waves_per_workgroup"] = analysis.occupancy().waves_per_group;
  json["wasted_lanes"] = analysis.idle_lanes();
  json["free_lds"] = analysis.free_lds();
  json["next_step"] = analysis.next_step();
  for (const emu::ResourceLimit& limit : analysis.occupancy().limits) {
    Json& each = json["limits"][std::string(name_of(limit.resource))];
    each["asked"] = limit.asked;
    each["granule"] = limit.granule;
    each["allocated"] = limit.allocated;
    each["available"] = limit.capacity;
    each["workgroups"] = limit.workgroups == UINT32_MAX ? Json() : Json(limit.workgroups);
  }
  return json;
}

Json lines_json(const KernelProfile& profile) {
  Json lines = Json::array();
  for (const auto& [source, counts] : profile.lines()) {
    Json& line = lines.emplace_back();
    put_source(line, profile, source);
    put_counts(line, counts);
  }
  return lines;
}

Json buffers_json(const KernelProfile& profile) {
  Json buffers = Json::array();
  for (const auto& [name, buffer] : profile.buffers) {
    Json& json = buffers.emplace_back();
    json["name"] = name;
    json["size"] = buffer.size;
    json["bytes_read"] = buffer.bytes_read;
    json["bytes_written"] = buffer.bytes_written;
    json["bytes_per_workgroup"] = buffer.group_bytes;
    json["reads_per_byte"] = buffer.reads_per_byte();
  }
  return buffers;
}

Json advice_json(const KernelProfile& profile) {
  Json all = Json::array();
  for (const Advice& advice : advise(profile)) {
    Json& json = all.emplace_back();
    json["kind"] = advice.kind;
    json["message"] = advice.message;
    if (!advice.pc) continue;
    json["pc"] = *advice.pc;
    put_source(json, profile, profile.instructions.at(*advice.pc).source);
  }
  return all;
}

Json kernel_json(const KernelProfile& profile) {
  Json json;
  json["name"] = profile.name();
  json["program"] = profile.program->name();
  json["target"] = profile.occupancy().target().name;
  json["launches"] = profile.launches;
  json["workgroups"] = profile.statistics.workgroups;
  json["waves"] = profile.statistics.waves;
  put_counts(json["total"], profile.total());
  json["occupancy"] = occupancy_json(profile.occupancy());
  json["advice"] = advice_json(profile);
  json["buffers"] = buffers_json(profile);
  json["lines"] = lines_json(profile);
  return json;
}

/// Pairs of an amount of one resource and the waves per unit with it, all else being equal.
Json occupancy_curve(const OccupancyAnalysis& analysis, uint32_t emu::GroupDemand::* amount, uint32_t first,
                     uint32_t step, uint32_t last) {
  Json curve;
  curve["now"] = analysis.demand().*amount;
  emu::GroupDemand demand = analysis.demand();
  for (demand.*amount = first; demand.*amount <= last; demand.*amount += step) {
    curve["points"].push_back(std::array{demand.*amount, analysis.with(demand).occupancy().waves_per_unit()});
  }
  return curve;
}

void put_curves(Json& json, const OccupancyAnalysis& analysis) {
  json["lds"] = occupancy_curve(analysis, &emu::GroupDemand::lds_bytes, 0, analysis.target().lds_granule,
                                analysis.max_group_lds());
  json["vgprs"] = occupancy_curve(analysis, &emu::GroupDemand::vgprs, analysis.target().vgpr_granule,
                                  analysis.target().vgpr_granule, analysis.target().vgprs_per_simd);
  json["items"] = occupancy_curve(analysis, &emu::GroupDemand::items, emu::kWaveSize, emu::kWaveSize,
                                  emu::kMaxGroupItems);
}

void put_lds_map(Json& json, const LaunchProfile& launch) {
  json["workgroups"] = launch.workgroups;
  json["pool_bytes"] = launch.occupancy.target().lds_per_unit;
  json["compute_units"] = launch.compute_units;
  json["variables"] = Json::array();
  for (const emu::LocalVariable& variable : launch.lds_variables) {
    json["variables"].push_back(Json::array({variable.name, variable.offset, variable.size}));
  }
  json["units"] = Json::object();
  for (const auto& [unit, uses] : launch.windows) {
    Json& windows = json["units"][std::to_string(unit)];
    for (const WindowUse& use : uses)
      windows.push_back(std::array<uint64_t, 3>{use.workgroup, use.window.base, use.window.size});
  }
}

Json kernel_page_json(const KernelProfile& profile) {
  Json json = kernel_json(profile);
  const OccupancyAnalysis& analysis = profile.occupancy();
  json["wave_slots"] = analysis.wave_slots();
  json["l1_bytes"] = l1_bytes_of(analysis.target());
  json["headline"] = headline_of(analysis);
  put_curves(json["curves"], analysis);
  put_lds_map(json["lds_map"], profile.largest_launch);
  json["instructions"] = Json::array();
  json["sources"] = Json::object();
  for (const auto& [pc, instruction] : profile.instructions) {
    Json& each = json["instructions"].emplace_back(instruction_json(profile, pc, instruction));
    for (const LdsRequest& request : instruction.worst_requests) {
      each["requests"].push_back(
          std::array<uint32_t, 4>{request.lane, request.address, request.bytes, request.group});
    }
    if (instruction.source.line == 0) continue;
    const isa::SourceFile& file = profile.program->lines().files().at(instruction.source.file);
    if (!json["sources"].contains(file.name))
      json["sources"][file.name] = profile.program->source_lines(file);
  }
  return json;
}

}  // namespace

void add_occupancy_section(const OccupancyAnalysis& analysis, emu::Report& report) {
  report.sections["occupancy"] = json_text(occupancy_json(analysis));
}

void add_profile_sections(const std::deque<KernelProfile>& kernels, emu::Report& report) {
  Json instructions = Json::array();
  Json details = Json::array();
  for (const KernelProfile& profile : kernels) {
    for (const auto& [pc, instruction] : profile.instructions)
      instructions.push_back(instruction_json(profile, pc, instruction));
    details.push_back(kernel_json(profile));
  }
  report.sections["profile"] = one_element_per_line(instructions);
  report.sections["kernels"] = one_element_per_line(details);
  if (!kernels.empty()) add_occupancy_section(kernels.back().occupancy(), report);
}

std::string page_data(const std::deque<KernelProfile>& kernels, const std::vector<emu::Finding>& findings) {
  Json json{{"kernels", Json::array()}, {"findings", Json::array()}};
  for (const auto& [profile, label] : rank_kernels(kernels))
    json["kernels"].emplace_back(kernel_page_json(*profile))["label"] = label;
  for (const emu::Finding& finding : findings) {
    Json& each = json["findings"].emplace_back();
    each["kernel"] = finding.kernel;
    each["program"] = finding.program;
    each["is_error"] = finding.severity == Severity::error;
    each["text"] = render(finding);
    if (!finding.places.empty()) each["pc"] = finding.places.front().pc;
  }
  return json_text(json);
}

}  // namespace gcn::profile
