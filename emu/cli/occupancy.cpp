#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "emu/cli/launch_runner.hpp"
#include "emu/cli/verbs.hpp"
#include "emu/profile/occupancy_analysis.hpp"
#include "emu/profile/profile_json.hpp"
#include "isa/codec/target_names.hpp"
#include "isa/object/symbol_name.hpp"
#include "isa/support/error.hpp"

namespace gcn::cli {
namespace {

struct OccupancyChoices {
  LaunchOptions launch;
  std::optional<uint32_t> vgprs;
  std::optional<uint32_t> sgprs;
};

struct Subject {
  std::string name;
  isa::Target target;
  emu::GroupDemand demand;
  /// It has `local` arguments, and nothing gave their size.
  bool lacks_dynamic_lds = false;
};

uint32_t capped(uint64_t amount) { return static_cast<uint32_t>(std::min<uint64_t>(amount, UINT32_MAX)); }

uint32_t items_in(const emu::LaunchShape& shape) {
  return capped(uint64_t{capped(uint64_t{shape.local[0]} * shape.local[1])} * shape.local[2]);
}

uint32_t group_items(const emu::LaunchSpec& spec, const isa::Kernel& kernel) {
  if (spec.local.empty() && !(kernel.metadata && kernel.metadata->reqd_workgroup_size)) {
    throw InputError("give the work-items of a workgroup with --local N");
  }
  return items_in(shape_of(spec, kernel));
}

Subject from_numbers(const emu::LaunchFile& file) {
  const emu::LaunchSpec& spec = file.launches.front();
  if (!spec.kernel.empty()) throw InputError("--kernel needs a FILE");
  const isa::Target& target =
      file.targets.empty() ? isa::default_target() : isa::target_named(file.targets.front());
  return {"A workgroup", target, {.items = group_items(spec, {}), .lds_bytes = spec.lds}};
}

/// Without arguments, the size of `local` ones is for the user to add with --lds.
Subject from_kernel(const emu::LaunchSpec& spec, const emu::Program& program, const isa::Target& target) {
  const isa::Kernel& kernel = program.kernel(spec.kernel);
  const uint32_t lds = capped(uint64_t{kernel.descriptor.get(isa::kd::kGroupSegmentFixedSize)} + spec.lds);
  const auto is_local = [](const isa::ArgumentMetadata& argument) {
    return argument.value_kind == "dynamic_shared_pointer";
  };
  return {kernel.name.empty() ? program.name() : isa::demangled(kernel.name), target,
          profile::demand_of(target, kernel, group_items(spec, kernel), lds),
          spec.lds == 0 && kernel.metadata && std::ranges::any_of(kernel.metadata->args, is_local)};
}

/// Nothing if the source has errors.
std::vector<Subject> subjects_of(const emu::LaunchFile& file, const emu::ReportFiles& reports) {
  if (file.file.empty() && file.path.empty()) return {from_numbers(file)};
  const emu::BuiltPrograms built = build_programs(file, wants_colour(stderr));
  fmt::print(stderr, "{}", built.messages);
  if (!built.succeeded()) return {};
  refuse_to_replace_inputs({reports.json, reports.sarif}, file, built);
  if (file.path.empty()) return {from_kernel(file.launches.front(), *built.programs.front(), *built.target)};
  std::vector<Subject> subjects;
  emu::LaunchSet launch_set(file, built);
  for (size_t index = 0; index < file.launches.size(); ++index) {
    const emu::Launch& launch = launch_set.prepare(index);
    const emu::GroupDemand demand = profile::demand_of(launch.device().target(), launch.kernel(),
                                                       items_in(launch.shape()), launch.dispatch().lds_bytes);
    subjects.push_back({launch.kernel().name.empty() ? launch.program().name() : launch.kernel_name(),
                        *built.target, demand});
  }
  return subjects;
}

/// Unless the user sets a limit, what the hardware allows gets an answer, though drivers allowed less.
void show_occupancy(const Subject& subject, std::optional<uint32_t> max_group_lds, emu::Report& report) {
  const uint32_t usual = emu::default_max_group_lds(subject.target);
  const uint32_t hardware = emu::hardware_max_group_lds(subject.target);
  const uint32_t limit =
      std::min(hardware, max_group_lds.value_or(subject.demand.lds_bytes > usual ? hardware : usual));
  const profile::OccupancyAnalysis analysis(subject.target, subject.demand, limit);
  fmt::print("{} on {} ({})\n{}", subject.name, subject.target.name, subject.target.chip, describe(analysis));
  if (subject.lacks_dynamic_lds)
    fmt::print("  Its __local arguments are not counted: give their bytes with --lds.\n");
  profile::add_occupancy_section(analysis, report);
  if (analysis.refusal()) {
    const emu::Finding refusal{
        .message = "it can never run: " + *analysis.refusal(), .program = "gcnemu", .is_fatal = true};
    std::fflush(stdout);
    fmt::print(stderr, "{}", render(refusal, wants_colour(stderr)));
    report.add({.status = emu::Status::refused, .findings = {refusal}});
  } else if (!max_group_lds && limit != usual) {
    fmt::print("  Drivers allowed {} bytes of LDS, so a launch needs --max-group-lds {}.\n", usual, hardware);
  }
}

int run_occupancy(const OccupancyChoices& choices) {
  const emu::LaunchFile file = choices.launch.launch_file();
  std::vector<Subject> subjects = subjects_of(file, choices.launch.report_files);
  if (subjects.empty()) return 1;
  emu::Report report;
  for (Subject& subject : subjects) {
    subject.demand.vgprs = choices.vgprs.value_or(subject.demand.vgprs);
    subject.demand.sgprs = choices.sgprs.value_or(subject.demand.sgprs);
    show_occupancy(subject, file.device.max_group_lds, report);
  }
  write_report(choices.launch.report_files, report);
  return report.exit_status();
}

}  // namespace

Command occupancy_verb() {
  const auto choices = std::make_shared<OccupancyChoices>();
  Command verb{
      .name = "occupancy",
      .summary = "Say how many workgroups fit a compute unit, and what would fit more",
      .details =
          "With a FILE, the registers and the LDS are the kernel's: --vgprs and --sgprs replace its\n"
          "counts, and --lds adds to its LDS. Nothing is run.",
      .examples = {"gcnemu occupancy --mcpu fiji --local 256 --vgprs 41 --lds 13312",
                   "gcnemu occupancy tile.cl --local 16,16"},
      .options =
          choices->launch.options_named({"FILE", "--kernel", "--local", "--lds", "--mcpu", "-D", "-I", "-O",
                                         "--cl-options", "--max-group-lds", "--report", "--sarif"}),
      .run = [choices] { return run_occupancy(*choices); }};
  for (Option& option : verb.options) {
    option.required = false;
    if (option.names == "FILE")
      option.help = "A kernel or a launch file; without it, the numbers below describe one";
    if (option.names == "--local") option.help = "Work-items per workgroup";
  }
  verb.options.push_back({"--vgprs", "N", "VGPRs per wave", set_number(choices->vgprs)});
  verb.options.push_back(
      {"--sgprs", "N", "SGPRs per wave, with VCC and the other extras", set_number(choices->sgprs)});
  return verb;
}

}  // namespace gcn::cli
