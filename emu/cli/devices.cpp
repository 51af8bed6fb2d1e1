#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "emu/cli/launch_runner.hpp"
#include "emu/cli/verbs.hpp"
#include "emu/exec/occupancy.hpp"
#include "emu/profile/text_table.hpp"

namespace gcn::cli {
namespace {

struct ChipFact {
  std::string_view heading;
  /// In the report.
  std::string_view key;
  uint32_t value;
};

std::vector<ChipFact> facts_of(const isa::Target& chip) {
  const emu::Occupancy occupancy = emu::occupancy_of(chip, {});
  const auto capacity = [&](emu::Resource resource) { return occupancy.limit(resource).capacity; };
  return {{"CUs", "cus", chip.compute_units},
          {"LDS/CU", "lds_per_cu", capacity(emu::Resource::lds)},
          {"LDS/group", "max_group_lds", emu::default_max_group_lds(chip)},
          {"granule", "lds_granule", chip.lds_granule},
          {"banks", "lds_banks", chip.lds_banks},
          {"waves/CU", "waves_per_cu", capacity(emu::Resource::waves)},
          {"groups/CU", "workgroups_per_cu", capacity(emu::Resource::workgroups)},
          {"VGPRs/SIMD", "vgprs_per_simd", capacity(emu::Resource::vgprs)},
          {"SGPRs/SIMD", "sgprs_per_simd", capacity(emu::Resource::sgprs)}};
}

int list_devices(const std::string& report_path) {
  std::vector<isa::Target> chips(isa::all_chips().begin(), isa::all_chips().end());
  std::stable_sort(chips.begin(), chips.end(),
                   [](const isa::Target& a, const isa::Target& b) { return a.name < b.name; });
  std::vector<std::string> headings{"<target", "<chip"};
  for (const ChipFact& fact : facts_of(chips.front())) headings.emplace_back(fact.heading);
  profile::TextTable table(headings);
  std::vector<std::string> objects;
  for (const isa::Target& chip : chips) {
    std::vector<std::string> row{std::string(chip.name), std::string(chip.chip)};
    std::string members = fmt::format(R"("target":"{}","chip":"{}")", chip.name, chip.chip);
    for (const ChipFact& fact : facts_of(chip)) {
      row.push_back(fmt::to_string(fact.value));
      members += fmt::format(R"(,"{}":{})", fact.key, fact.value);
    }
    table.add(std::move(row));
    objects.push_back("{" + members + "}");
  }
  fmt::print(
      "{}\nLDS is in bytes. On gfx7, --max-group-lds can raise LDS/group to 65536. A workgroup has up to {}\n"
      "work-items; those of one wave do not count towards groups/CU. A target alone means its first chip.\n",
      table.render(), emu::kMaxGroupItems);
  write_report({.json = report_path},
               {.sections = {{"devices", fmt::format("[\n    {}\n  ]", fmt::join(objects, ",\n    "))}}});
  return 0;
}

}  // namespace

Command devices_verb() {
  const auto report_path = std::make_shared<std::string>();
  return {.name = "devices",
          .summary = "List the chips, with their compute units, LDS and limits",
          .examples = {"gcnemu devices", "gcnemu devices --report chips.json"},
          .options = {report_option(*report_path)},
          .run = [report_path] { return list_devices(*report_path); }};
}

}  // namespace gcn::cli
