#include "asm/emit/target_id.hpp"

#include <vector>

#include "asm/source/source_error.hpp"
#include "isa/codec/target_names.hpp"
#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

using Setting = TargetId::Setting;

constexpr std::string_view kTriple = "amdgcn-amd-amdhsa--";
constexpr unsigned kXnackShift = 8;
constexpr unsigned kSramEccShift = 10;

Setting default_setting(const isa::Target& chip, isa::Feature feature) {
  return chip.has(feature) ? Setting::any : Setting::unsupported;
}

std::string setting_suffix(std::string_view name, Setting setting) {
  return setting < Setting::off ? "" : fmt::format(":{}{}", name, setting == Setting::on ? '+' : '-');
}

const isa::Target& chip_named(std::string_view name) {
  try {
    return isa::target_named(name);
  } catch (const InputError& error) {
    fail(name, "{}", error.what());
  }
}

}  // namespace

TargetId::TargetId(const isa::Target& chip)
    : target(&chip),
      xnack(default_setting(chip, isa::Feature::xnack)),
      sram_ecc(default_setting(chip, isa::Feature::sram_ecc)) {}

TargetId::TargetId(const isa::Target& chip, uint32_t elf_flags) : TargetId(chip) {
  const auto read = [&](Setting& setting, unsigned shift) {
    const auto stated = static_cast<Setting>(elf_flags >> shift & 3);
    if (setting == Setting::any && stated != Setting::unsupported) setting = stated;
  };
  read(xnack, kXnackShift);
  read(sram_ecc, kSramEccShift);
}

TargetId TargetId::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  const size_t chip_start = parts[0].rfind('-') + 1;
  const std::string triple = to_lower(parts[0].substr(0, chip_start));
  if (triple != kTriple && triple != "amdgcn-amd-amdhsa-unknown-" && triple != "amdgcn-amd-amdhsa-opencl-") {
    fail(text, "the target must look like \"{}gfx900\"", kTriple);
  }
  TargetId id(chip_named(parts[0].substr(chip_start)));
  for (size_t i = 1; i < parts.size(); ++i) {
    const std::string_view name = parts[i].substr(0, parts[i].size() - 1);
    if ((name != "xnack" && name != "sramecc") || (parts[i].back() != '+' && parts[i].back() != '-')) {
      fail(parts[i], "expected xnack+, xnack-, sramecc+ or sramecc-");
    }
    Setting& setting = name == "xnack" ? id.xnack : id.sram_ecc;
    if (setting == Setting::unsupported) fail(parts[i], "{} has no {}", id.target->name, name);
    setting = parts[i].back() == '+' ? Setting::on : Setting::off;
  }
  return id;
}

uint32_t TargetId::elf_flags() const {
  return target->elf_mach | static_cast<uint32_t>(xnack) << kXnackShift |
         static_cast<uint32_t>(sram_ecc) << kSramEccShift;
}

std::string TargetId::to_string() const {
  return fmt::format("{}{}{}{}", kTriple, target->name, setting_suffix("sramecc", sram_ecc),
                     setting_suffix("xnack", xnack));
}

}  // namespace gcn::as
