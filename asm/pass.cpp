#include "asm/pass.hpp"

#include <algorithm>

#include "asm/source/limits.hpp"
#include "isa/object/code_object.hpp"

namespace gcn::as {

Pass::Pass(const Options& given_options, const Foresight& given_foresight)
    : options(given_options),
      foresight(given_foresight),
      target(options.target     ? *options.target
             : foresight.target ? *foresight.target
                                : isa::default_target(),
             options.features),
      stated_version(options.version) {
  set_target(target);
}

void Pass::set_target(const isa::TargetId& id) {
  target = id;
  parser.set_function_facts({std::max<unsigned>(id.target->flat_scratch_from_top, 4),
                             id.target->xnack_mask_from_top, id.target->agprs == isa::AgprFile::unified});
  const isa::IsaVersion number = id.version();
  symbols.predefine(".amdgcn.gfx_generation_number", number.major_number);
  symbols.predefine(".amdgcn.gfx_generation_minor", number.minor_number);
  symbols.predefine(".amdgcn.gfx_generation_stepping", number.stepping);
}

unsigned Pass::version() const {
  if (stated_version != 0) return stated_version;
  if (target.is_generic()) return isa::kFirstVersionWithGenericTargets;
  return implied_version != 0 ? implied_version : isa::kDefaultCodeObjectVersion;
}

void Pass::state_version(unsigned number) {
  if (stated_version != 0 && stated_version != number) {
    fail({}, "this belongs to code object version {}, but {} version {}", number,
         options.version != 0 ? "the command line asks for" : "an earlier line belongs to", stated_version);
  }
  stated_version = number;
}

std::optional<int64_t> Pass::size_of(const Term& term) {
  if (term.is_constant()) return term.value;
  const size_t index = guessed_sizes.size();
  if (index >= kMaxDeferred) give_up("more than {} sizes wait for a symbol", kMaxDeferred);
  guessed_sizes.push_back({term, here(parser.last())});
  return index < foresight.sizes.size() ? foresight.sizes[index] : std::nullopt;
}

void Pass::add_line_rows(std::string_view word) {
  stated_lines.add_held_row();
  if (!options.line_info || !sections.current().is_code()) return;
  const SourceLine line = sources.user_position();
  const SourceLine own = sources.position();
  const bool has_column = !word.empty() && line.file == own.file && line.line == own.line;
  const auto column = static_cast<uint32_t>(has_column ? word.data() - sources.line().data() + 1 : 0);
  source_lines.add({.file = line.file + 1, .line = line.line, .column = column});
}

void Pass::finish_line() {
  parser.expect_end();
  parser.start("\n");
}

}  // namespace gcn::as
