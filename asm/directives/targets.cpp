// The directives that say for which chip and which version of the code object the source is.
#include "asm/directives/directive.hpp"
#include "isa/object/identity.hpp"
#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

constexpr unsigned kLastVersionWithPlusFeatures = 3;

void state_target(Pass& pass) {
  isa::TargetId id = read_target_id(pass);
  const std::string_view text = pass.parser.last();
  const bool has_colons = text.find(':') != text.npos;
  if (!has_colons && text.find('+') != text.npos) pass.implied_version = kLastVersionWithPlusFeatures;
  if (!has_colons && pass.version() == kLastVersionWithPlusFeatures) {
    // That version names the features that are on.
    const isa::TargetFeatures off{isa::FeatureSetting::off, isa::FeatureSetting::off};
    id = isa::TargetId(*id.target, id.features.completed_by(pass.target.features).completed_by(off));
  }
  if (const std::optional<std::string> conflict = conflict_with_target(pass, id)) fail(text, "{}", *conflict);
  adopt_target(pass, id);
}

void state_version(Pass& pass) {
  pass.state_version(pass.parser.constant("the code object version", isa::kOldestCodeObjectVersion,
                                          isa::kNewestCodeObjectVersion));
}

constexpr Directive kTargetDirectives[] = {
    {".amdgcn_target", state_target},
    {".amdhsa_code_object_version", state_version},
};

}  // namespace

isa::TargetId read_target_id(Pass& pass) {
  Parser& parser = pass.parser;
  if (!parser.at('"'))
    fail(parser.rest(), "expected a target in quotes, such as \"amdgcn-amd-amdhsa--gfx900\"");
  const std::string_view text = parser.name();
  if (!to_lower(text).starts_with("amdgcn-"))
    fail(text, "the target must look like \"amdgcn-amd-amdhsa--gfx900\"");
  try {
    return isa::TargetId::parse(text);
  } catch (const InputError& error) {
    // With no target, the rest would be judged for the wrong chip.
    throw SourceError{text, error.what(), !pass.target_is_stated};
  }
}

std::optional<std::string> conflict_with_target(const Pass& pass, const isa::TargetId& id) {
  const bool is_fixed = pass.options.target != nullptr || pass.target_is_stated;
  const isa::TargetId wanted = is_fixed ? pass.target : isa::TargetId(*id.target, pass.options.features);
  if (id.runs_on(wanted)) return std::nullopt;
  return fmt::format("this is for {}, but {} says {}", id.name(),
                     pass.target_is_stated ? "an earlier line"
                     : is_fixed            ? "--mcpu"
                                           : "-mattr",
                     wanted.name());
}

void adopt_target(Pass& pass, const isa::TargetId& id) {
  const isa::Target& current = *pass.target.target;
  const isa::Target& chip = id.target->name == current.name ? current : *id.target;
  const bool was_used =
      pass.first_instruction || !pass.kernels.empty() || !pass.headers.empty() || !pass.preprocessed.empty();
  pass.target_came_late |= &chip != &current && was_used;
  pass.target_is_stated = true;
  pass.set_target(isa::TargetId(
      chip, id.features.completed_by(pass.target.features).completed_by(pass.options.features)));
}

void check_target(const Pass& pass) {
  const isa::TargetId& id = pass.target;
  if (id.is_generic() && pass.version() < isa::kFirstVersionWithGenericTargets)
    fail({}, "{} needs code object version {}, not {}", id.target->name, isa::kFirstVersionWithGenericTargets,
         pass.version());
  const auto require = [&](std::string_view name, isa::FeatureSetting wanted, isa::FeatureSetting found) {
    if (wanted == isa::FeatureSetting::on && found != wanted) fail({}, "{} has no {}", id.target->name, name);
  };
  require("xnack", pass.options.features.xnack, id.features.xnack);
  require("sramecc", pass.options.features.sram_ecc, id.features.sram_ecc);
}

std::span<const Directive> target_directives() { return kTargetDirectives; }

}  // namespace gcn::as
