#include "asm/pass.hpp"

#include "asm/source/limits.hpp"
#include "isa/object/code_object.hpp"

namespace gcn::as {

Pass::Pass(const Options& given_options, const Foresight& given_foresight)
    : options(given_options),
      foresight(given_foresight),
      target(options.target     ? *options.target
             : foresight.target ? *foresight.target
                                : isa::default_target()),
      version(isa::kDefaultCodeObjectVersion) {
  set_target(target);
}

void Pass::set_target(const TargetId& id) {
  target = id;
  const std::string_view digits = id.target->name.substr(id.target->name.size() - 3);
  const auto digit = [&](size_t index) { return std::stoi(std::string(1, digits[index]), nullptr, 16); };
  symbols.predefine(".amdgcn.gfx_generation_number", digit(0));
  symbols.predefine(".amdgcn.gfx_generation_minor", digit(1));
  symbols.predefine(".amdgcn.gfx_generation_stepping", digit(2));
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
