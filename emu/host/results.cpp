#include "emu/host/results.hpp"

#include <fmt/core.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <type_traits>

#include "isa/codec/target_names.hpp"
#include "isa/support/error.hpp"

// Structured bindings name every member, so that a new one cannot be left out unnoticed.
namespace gcn::emu {

template <class Archive>
void serialize(Archive& archive, SourcePlace& place) {
  auto& [file, line, column, source_text, pc, instruction, workgroup, wave, lanes, work_item, role,
         is_in_wave] = place;
  archive(file, line, column, source_text, pc, instruction, workgroup, wave, lanes, work_item, role,
          is_in_wave);
}

template <class Archive>
void serialize(Archive& archive, Finding& finding) {
  auto& [kind, severity, message, count, places, program, kernel, is_fatal] = finding;
  archive(kind, severity, message, count, places, program, kernel, is_fatal);
}

template <class Archive>
void serialize(Archive& archive, LocalVariable& variable) {
  archive(variable.name, variable.offset, variable.size);
}

template <class Archive, class Plain>
  requires std::is_same_v<Plain, Statistics> || std::is_same_v<Plain, GroupDemand>
void serialize(Archive& archive, Plain& plain) {
  archive(cereal::binary_data(&plain, sizeof plain));
}

}  // namespace gcn::emu

namespace gcn::profile {

template <class Plain, class... Kinds>
concept OneOf = (std::is_same_v<Plain, Kinds> || ...) && std::is_trivially_copyable_v<Plain>;

template <class Archive, OneOf<Counts, SourceLine, LdsRequest, BankConflicts, BufferProfile, WindowUse> Plain>
void serialize(Archive& archive, Plain& plain) {
  archive(cereal::binary_data(&plain, sizeof plain));
}

template <class Archive>
void serialize(Archive& archive, InstructionProfile& instruction) {
  auto& [text, source, counts, worst_requests, worst_conflicts] = instruction;
  archive(text, source, counts, worst_requests, worst_conflicts);
}

/// Without what is needed to make one: see ProfileHead.
template <class Archive>
void serialize(Archive& archive, KernelProfile& profile) {
  auto& [program, kernel, largest_launch, launches, statistics, instructions, buffers] = profile;
  auto& [occupancy, compute_units, workgroups, wave_instructions, lds_variables, windows] = largest_launch;
  archive(compute_units, workgroups, wave_instructions, lds_variables, windows, launches, statistics,
          instructions, buffers);
}

}  // namespace gcn::profile

namespace gcn::host {
namespace {

/// The driver and `gcnemu exec` must be of one build, since structures travel as their bytes.
constexpr std::string_view kResultsVersion = "gcnemu " GCN_VERSION;

struct ProfileHead {
  uint32_t program_number = 0;
  /// These two only the first time.
  std::string program_name;
  std::vector<uint8_t> code_object;
  std::string kernel;
  std::string chip;
  emu::GroupDemand demand;
  uint32_t max_group_lds = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(program_number, program_name, code_object, kernel, chip, demand, max_group_lds);
  }
};

/// `Whole` is Results, const or not.
template <class Archive, class Whole>
void archive_all_but_profiles(Archive& archive, Whole& results) {
  auto& [report, launches, kernels, has_faulted, has_lost_output, inputs, profiler] = results;
  archive(report.status, report.statistics, report.seconds, report.findings, launches, kernels, has_faulted,
          has_lost_output, inputs);
}

std::shared_ptr<const emu::Program> pooled_program(ProgramPool& pool, ProfileHead& head) {
  for (auto [each, end] = pool.equal_range(head.program_name); each != end; ++each) {
    if (each->second->object().elf().bytes == head.code_object) return each->second;
  }
  return pool
      .emplace(head.program_name,
               std::make_shared<emu::Program>(std::move(head.code_object), head.program_name))
      ->second;
}

}  // namespace

void Results::add(const Results& other) {
  report.merge(other.report);
  launches += other.launches;
  kernels.insert(other.kernels.begin(), other.kernels.end());
  has_faulted |= other.has_faulted;
  has_lost_output |= other.has_lost_output;
  inputs.insert(other.inputs.begin(), other.inputs.end());
  if (!other.profiler) return;
  if (!profiler) profiler = std::make_unique<profile::Profiler>();
  for (const profile::KernelProfile& profile : other.profiler->kernels()) profiler->add(profile);
}

std::string ResultsEncoder::encode(const Results& results) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive archive(bytes);
  archive(std::string(kResultsVersion));
  archive_all_but_profiles(archive, results);
  archive(uint64_t{results.profiler ? results.profiler->kernels().size() : 0});
  if (!results.profiler) return std::move(bytes).str();
  for (const profile::KernelProfile& profile : results.profiler->kernels()) {
    const profile::OccupancyAnalysis& occupancy = profile.occupancy();
    const auto [sent, is_new] = sent_.try_emplace(profile.program, sent_.size());
    ProfileHead head{.program_number = sent->second,
                     .kernel = profile.kernel->name,
                     .chip = std::string(occupancy.target().chip),
                     .demand = occupancy.demand(),
                     .max_group_lds = occupancy.max_group_lds()};
    if (is_new) {
      head.program_name = profile.program->name();
      head.code_object = profile.program->object().elf().bytes;
    }
    archive(head, profile);
  }
  return std::move(bytes).str();
}

Results ResultsDecoder::decode(const std::string& message) try {
  std::istringstream bytes(message);
  cereal::BinaryInputArchive archive(bytes);
  std::string version;
  archive(version);
  if (version != kResultsVersion) throw InputError(fmt::format("they are not from {}", kResultsVersion));
  Results results;
  archive_all_but_profiles(archive, results);
  uint64_t profiles = 0;
  archive(profiles);
  if (profiles != 0) results.profiler = std::make_unique<profile::Profiler>();
  while (profiles-- != 0) {
    ProfileHead head;
    archive(head);
    if (head.program_number == received_.size()) received_.push_back(pooled_program(pool_, head));
    const std::shared_ptr<const emu::Program>& program = received_.at(head.program_number);
    profile::KernelProfile profile{
        program,
        &program->kernel(head.kernel),
        {.occupancy = {isa::target_named(head.chip), head.demand, head.max_group_lds}}};
    archive(profile);
    results.profiler->add(profile);
  }
  return results;
} catch (const std::exception& error) {
  throw InputError(fmt::format("cannot read the results of a process: {}", error.what()));
}

}  // namespace gcn::host
