#include "isa/codec/target_id.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "isa/codec/target_names.hpp"
#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::isa {
namespace {

constexpr std::string_view kHsaTriple = "amdgcn-amd-amdhsa--";
constexpr unsigned kXnackShift = 8;
constexpr unsigned kSramEccShift = 10;
// Before version 4 each feature has one bit, and is on or off.
constexpr unsigned kFirstVersionWithAny = 4;
constexpr uint32_t kOldXnackFlag = 0x100;
constexpr uint32_t kOldSramEccFlag = 0x200;
constexpr uint32_t kGenericVersionOne = 1U << 24;
constexpr uint32_t kLastSteppingWithXnackTwin = 7;

struct Generic {
  std::string_view name;
  uint8_t elf_mach;
  std::array<std::string_view, 6> chips;
  Feature lacks;  // Of the first chip's, beyond those that another of the chips lacks.
};

constexpr Generic kGenerics[] = {
    {"gfx9-generic", 0x51, {"gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"}, Feature::none},
    {"gfx9-4-generic", 0x5f, {"gfx942", "gfx950"}, Feature::fp8},
};

const Generic* generic_of(const Target& target) {
  const Generic* found = std::ranges::find(kGenerics, target.name, &Generic::name);
  return found == std::end(kGenerics) ? nullptr : found;
}

FeatureSetting& feature_named(TargetFeatures& features, std::string_view name) {
  if (equals_ignoring_case(name, "xnack")) return features.xnack;
  if (equals_ignoring_case(name, "sramecc") || equals_ignoring_case(name, "sram-ecc"))
    return features.sram_ecc;
  throw InputError(fmt::format("there is no target feature '{}'; there are xnack and sramecc", name));
}

FeatureSetting on_if(bool is_on) { return is_on ? FeatureSetting::on : FeatureSetting::off; }

std::string setting_suffix(std::string_view name, FeatureSetting setting) {
  return setting < FeatureSetting::off
             ? ""
             : fmt::format(":{}{}", name, setting == FeatureSetting::on ? '+' : '-');
}

std::string_view without_triple(std::string_view text) {
  const std::string lower = to_lower(text);
  if (!lower.starts_with("amdgcn-")) return text;
  const size_t chip = std::min(lower.find("-gfx"), lower.rfind('-', lower.find_first_of(":+"))) + 1;
  const std::string triple = lower.substr(0, chip);
  for (const auto& [system, name] : {std::pair{"-amdpal-", "PAL"}, {"-mesa3d-", "Mesa"}}) {
    if (triple.find(system) == std::string::npos) continue;
    throw InputError(
        fmt::format("this is code for {}, which starts kernels in its own way; only AMDHSA "
                    "objects can be written and run",
                    name));
  }
  if (triple.find("-amdhsa-") == std::string::npos)
    throw InputError(fmt::format("the target must look like \"{}gfx900\"", kHsaTriple));
  return text.substr(chip);
}

TargetId chip_named(std::string_view name) {
  const std::string lower = to_lower(name);
  const bool is_number =
      lower.size() == 6 && lower.starts_with("gfx") && lower.find_first_not_of("0123456789", 3) == lower.npos;
  if (const Target* chip = find_target(name)) return TargetId(*chip);
  for (const Target& generic : generic_targets()) {
    if (generic.name == lower) return TargetId(generic);
  }
  const auto digit = [&](size_t index) { return static_cast<uint32_t>(lower[index] - '0'); };
  if (const auto old = is_number ? TargetId::from_v2_version({digit(3), digit(4), digit(5)}) : std::nullopt)
    return *old;
  const std::vector<std::string> names = target_names();
  // A near gfx number is another chip, not a slip of the finger.
  std::string hint = lower.starts_with("gfx") ? "" : did_you_mean(name, names);
  if (hint.empty()) hint = fmt::format("; the targets are {}", fmt::join(names, ", "));
  throw InputError(fmt::format("unknown target '{}'{}", name, hint));
}

void set_feature(TargetId& id, std::string_view name, bool is_on) {
  FeatureSetting& setting = feature_named(id.features, name);
  if (setting == FeatureSetting::unsupported)
    throw InputError(fmt::format("{} has no {}", id.target->name, name));
  setting = on_if(is_on);
}

}  // namespace

const std::vector<Target>& generic_targets() {
  // Never freed: threads of an OpenCL program may still use a target while it exits.
  static const std::vector<Target>& targets = *[] {
    auto* all = new std::vector<Target>;
    for (const Generic& generic : kGenerics) {
      const Target* first = find_target(generic.chips[0]);
      if (first == nullptr) continue;
      Target& target = all->emplace_back(*first);
      target.name = target.chip = generic.name;
      target.elf_mach = generic.elf_mach;
      target.features &= ~static_cast<uint32_t>(generic.lacks);
      for (const std::string_view name : generic.chips) {
        if (const Target* chip = find_target(name)) target.features &= chip->features;
      }
    }
    return all;
  }();
  return targets;
}

TargetFeatures TargetFeatures::parse_attributes(std::string_view list) {
  TargetFeatures features;
  for (const std::string_view item : split(list, ',')) {
    if (item.empty() || item == "+wavefrontsize64" || item == "-wavefrontsize32")
      continue;  // True of all chips.
    if (item[0] != '+' && item[0] != '-')
      throw InputError(fmt::format("'{}' needs a sign, as in -xnack or +sramecc", item));
    feature_named(features, item.substr(1)) = on_if(item[0] == '+');
  }
  return features;
}

TargetFeatures TargetFeatures::completed_by(const TargetFeatures& others) const {
  const auto choose = [](FeatureSetting own, FeatureSetting other) {
    return own < FeatureSetting::off && other >= FeatureSetting::off ? other : own;
  };
  return {choose(xnack, others.xnack), choose(sram_ecc, others.sram_ecc)};
}

bool TargetFeatures::contradicts(const TargetFeatures& other) const {
  const auto differ = [](FeatureSetting a, FeatureSetting b) {
    return a != b && std::min(a, b) >= FeatureSetting::off;
  };
  return differ(xnack, other.xnack) || differ(sram_ecc, other.sram_ecc);
}

TargetId::TargetId(const Target& chip, const TargetFeatures& wanted)
    : target(&chip), features(TargetFeatures().completed_by(wanted)) {
  if (!chip.has(Feature::xnack)) features.xnack = FeatureSetting::unsupported;
  if (!chip.has(Feature::sram_ecc)) features.sram_ecc = FeatureSetting::unsupported;
}

TargetId TargetId::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(without_triple(text), ':');
  const std::vector<std::string_view> old_parts = split(parts[0], '+');
  TargetId id = chip_named(old_parts[0]);
  for (size_t i = 1; i < old_parts.size(); ++i) set_feature(id, old_parts[i], true);
  if (old_parts.size() > 1) id = TargetId(*id.target, id.features.completed_by({on_if(false), on_if(false)}));
  for (size_t i = 1; i < parts.size(); ++i) {
    if (!parts[i].ends_with('+') && !parts[i].ends_with('-'))
      throw InputError(fmt::format("expected xnack+, xnack-, sramecc+ or sramecc-, not '{}'", parts[i]));
    set_feature(id, parts[i].substr(0, parts[i].size() - 1), parts[i].ends_with('+'));
  }
  return id;
}

std::optional<TargetId> TargetId::from_elf_flags(uint32_t flags, unsigned object_version) {
  const Target* chip = find_target_by_elf_flags(flags);
  for (const Target& generic : generic_targets()) {
    if (generic.elf_mach == (flags & 0xff)) chip = &generic;
  }
  if (chip == nullptr) return std::nullopt;
  if (object_version < kFirstVersionWithAny)
    return TargetId(*chip, {on_if((flags & kOldXnackFlag) != 0), on_if((flags & kOldSramEccFlag) != 0)});
  return TargetId(*chip, {static_cast<FeatureSetting>(flags >> kXnackShift & 3),
                          static_cast<FeatureSetting>(flags >> kSramEccShift & 3)});
}

std::optional<TargetId> TargetId::from_v2_version(const IsaVersion& version) {
  std::string name = fmt::format("gfx{}{}{:x}", version.major_number, version.minor_number, version.stepping);
  if (name == "gfx800") name = "iceland";
  if (name == "gfx804") name = "gfx803";
  TargetFeatures features;
  if (version.major_number == 9 && version.minor_number == 0 &&
      version.stepping <= kLastSteppingWithXnackTwin) {
    name = fmt::format("gfx90{}", version.stepping & ~1U);
    features.xnack = on_if(version.stepping % 2 != 0);
  }
  const Target* chip = find_target(name);
  return chip != nullptr ? std::optional(TargetId(*chip, features)) : std::nullopt;
}

bool TargetId::is_generic() const { return generic_of(*target) != nullptr; }

bool TargetId::runs_on(const TargetId& device) const {
  const Generic* generic = generic_of(*target);
  const bool covers = generic != nullptr && std::ranges::count(generic->chips, device.target->name) != 0;
  return (covers || target->name == device.target->name) && !features.contradicts(device.features);
}

IsaVersion TargetId::version() const {
  const Generic* generic = generic_of(*target);
  const std::string digits((generic != nullptr ? generic->chips[0] : target->name).substr(3));
  const auto number = static_cast<uint32_t>(std::stoul(digits, nullptr, 16));
  return {number >> 8, number >> 4 & 15, generic != nullptr ? 0 : number & 15};
}

IsaVersion TargetId::v2_version() const {
  IsaVersion old = version();
  const bool has_twin =
      old.major_number == 9 && old.minor_number == 0 && old.stepping <= kLastSteppingWithXnackTwin;
  if (has_twin && may_use_xnack()) ++old.stepping;
  return old;
}

uint32_t TargetId::elf_flags(unsigned object_version) const {
  if (object_version < kFirstVersionWithAny) {
    const bool may_use_ecc =
        features.sram_ecc == FeatureSetting::any || features.sram_ecc == FeatureSetting::on;
    return target->elf_mach | (may_use_xnack() ? kOldXnackFlag : 0) | (may_use_ecc ? kOldSramEccFlag : 0);
  }
  return target->elf_mach | static_cast<uint32_t>(features.xnack) << kXnackShift |
         static_cast<uint32_t>(features.sram_ecc) << kSramEccShift | (is_generic() ? kGenericVersionOne : 0);
}

std::string TargetId::name() const {
  return fmt::format("{}{}{}", target->name, setting_suffix("sramecc", features.sram_ecc),
                     setting_suffix("xnack", features.xnack));
}

std::string TargetId::to_string() const { return std::string(kHsaTriple) + name(); }

}  // namespace gcn::isa
