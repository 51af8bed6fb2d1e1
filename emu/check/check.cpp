#include "emu/check/check.hpp"

#include <algorithm>

#include "emu/exec/predecoder.hpp"

namespace gcn::check {
namespace {

/// Hand-written kernels name a language in their metadata too, but no compiler has signed them.
bool was_compiled(const emu::Launch& launch) {
  const isa::ElfFile& elf = launch.program().object().elf();
  const auto names_clang = [&elf](const isa::ElfSection& section) {
    return section.name == ".comment" &&
           !std::ranges::search(elf.content(section), std::string_view("clang")).empty();
  };
  return launch.kernel().metadata && !launch.kernel().metadata->language.empty() &&
         std::ranges::any_of(elf.sections, names_clang);
}

}  // namespace

LaunchFacts::LaunchFacts(const emu::Launch& launch, const CheckOptions& options)
    : is_compiled(was_compiled(launch)), source(launch.program()), paths(paths_of(launch, source)) {
  // In the debugger, the user may send a wave down a path that the kernel does not have.
  if (options.uses_fast_path && !launch.may_be_steered()) foresight = paths->foresight_for(launch.dispatch());
}

Common::Common(const emu::Launch& checked, const CheckOptions& chosen, LaunchFacts& shared,
               emu::StoreLog* team_log)
    : launch(checked),
      memory(checked.device().memory()),
      options(chosen),
      facts(shared),
      source(shared.source),
      paths(*shared.paths),
      is_member(team_log != nullptr),
      store_log(is_member ? team_log : checked.store_log()),
      settings(emu::step_settings_of(checked.dispatch())),
      scans(LaneScans::for_host(settings.simd)),
      reporter(checked, chosen, is_member ? &shared.mutex : nullptr),
      buffers(checked, is_member ? &shared.mutex : nullptr),
      footprints(scans) {}

}  // namespace gcn::check
