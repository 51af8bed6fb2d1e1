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

Common::Common(const emu::Launch& checked, const CheckOptions& chosen)
    : launch(checked),
      options(chosen),
      settings(emu::step_settings_of(checked.dispatch())),
      is_compiled(was_compiled(checked)),
      scans(LaneScans::for_host(settings.simd)),
      reporter(checked, chosen),
      source(checked.program()),
      paths(paths_of(checked, source)),
      buffers(checked),
      footprints(scans) {}

}  // namespace gcn::check
