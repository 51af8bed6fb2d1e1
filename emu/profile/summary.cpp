#include "emu/profile/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "emu/profile/advice.hpp"
#include "emu/profile/text_table.hpp"
#include "isa/support/text.hpp"

namespace gcn::profile {
namespace {

struct CountedRow {
  std::string place;
  Counts counts;
  std::string text;
};

std::string average(uint64_t sum, uint64_t count) {
  return count != 0 ? fmt::format("{:.1f}", ratio(sum, count)) : "";
}

/// On one line, and with nothing that a terminal would obey.
std::string shortened(std::string_view source) {
  constexpr size_t kMostCharacters = 64;
  std::string text(trim(source));
  std::replace_if(text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
  if (text.size() <= kMostCharacters) return text;
  size_t end = kMostCharacters - 3;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // Not inside a character of UTF-8.
  return text.substr(0, end) + "...";
}

std::string worst_rows(std::string_view what, std::vector<CountedRow> rows, size_t most) {
  if (rows.empty()) return {};
  std::stable_sort(rows.begin(), rows.end(), [](const CountedRow& a, const CountedRow& b) {
    return std::pair(a.counts.waste(), a.counts.executed) > std::pair(b.counts.waste(), b.counts.executed);
  });
  const size_t shown = std::min(most, rows.size());
  TextTable table(
      {"<", "executed", "lanes", "ways", "extra passes", "lines/access", "scratch bytes", "barriers", "<"});
  for (const auto& [place, counts, text] : std::span(rows).first(shown)) {
    table.add({place, fmt::to_string(counts.executed), average(counts.active_lanes, counts.vector_executed),
               counts.lds_accesses != 0 ? fmt::to_string(counts.conflict_ways) : "",
               if_any(counts.extra_lds_passes), average(counts.lines_touched, counts.global_accesses),
               if_any(counts.scratch_bytes), if_any(counts.barriers), shortened(text)});
  }
  return fmt::format("\nWorst {} ({} of {})\n{}", what, shown, rows.size(), table.render("  "));
}

std::string worst_lines(const KernelProfile& profile, size_t most) {
  std::vector<CountedRow> rows;
  for (const auto& [source, counts] : profile.lines()) {
    rows.push_back({profile.place_of(source), counts, std::string(profile.text_of(source))});
  }
  return worst_rows("lines", std::move(rows), most);
}

std::string worst_instructions(const KernelProfile& profile, size_t most) {
  std::vector<CountedRow> rows;
  for (const auto& [pc, instruction] : profile.instructions) {
    const unsigned line = instruction.source.line;
    rows.push_back({fmt::format("{:#06x}{}", pc, line != 0 ? fmt::format(" line {}", line) : ""),
                    instruction.counts, instruction.text});
  }
  return worst_rows("instructions", std::move(rows), most);
}

std::string advice_text(const KernelProfile& profile) {
  std::string text;
  for (const Advice& advice : advise(profile)) {
    std::string place;
    if (advice.pc) {
      const SourceLine& source = profile.instructions.at(*advice.pc).source;
      place = (source.line != 0 ? profile.place_of(source) : fmt::format("{:#06x}", *advice.pc)) + ": ";
    }
    text += fmt::format("  - {}{}\n", place, advice.message);
  }
  return text.empty() ? "\nThe counts give no cause for advice.\n" : "\nAdvice\n" + text;
}

std::string matrix_text(const Counts& total) {
  if (total.matrix_executed == 0) return {};
  return fmt::format(
      "\nMatrix instructions: {} executed, with {} multiply-adds in {} passes of four clocks. LDS takes {} "
      "passes.\n",
      total.matrix_executed, total.matrix_multiply_adds, total.matrix_passes, total.lds_passes);
}

std::string buffers_text(const KernelProfile& profile) {
  if (profile.buffers.empty()) return {};
  TextTable table({"<", "size", "read", "written", "per workgroup", "reads per byte", "<fits"});
  const uint32_t l1_bytes = l1_bytes_of(profile.occupancy().target());
  const uint32_t free_lds = profile.occupancy().free_lds();
  for (const auto& [name, buffer] : profile.buffers) {
    std::vector<std::string> fits;
    if (buffer.group_bytes <= l1_bytes) fits.emplace_back("L1");
    if (buffer.group_bytes <= free_lds) fits.emplace_back("free LDS");
    table.add({name, fmt::to_string(buffer.size), if_any(buffer.bytes_read), if_any(buffer.bytes_written),
               fmt::to_string(buffer.group_bytes), average(buffer.bytes_read, buffer.distinct_bytes_read),
               fits.empty() ? "neither" : listed(fits)});
  }
  return fmt::format("\nBuffers, in bytes (a CU has {} of L1; a workgroup has {} of LDS free)\n{}", l1_bytes,
                     free_lds, table.render("  "));
}

}  // namespace

std::string summarise(const KernelProfile& profile, std::string_view label, size_t rows) {
  const isa::Target& target = profile.occupancy().target();
  const emu::Statistics& statistics = profile.statistics;
  return fmt::format(
             "Profile of {} on {} ({} LDS banks): {}, {}, {}, {}\nThese are exact counts, not timings.\n",
             label, target.name, target.lds_banks, counted(profile.launches, "launch"),
             counted(statistics.workgroups, "workgroup"), counted(statistics.waves, "wave"),
             counted(statistics.wave_instructions, "wave instruction")) +
         worst_lines(profile, rows) + advice_text(profile) + worst_instructions(profile, rows) +
         matrix_text(profile.total()) + buffers_text(profile) + "\n" + describe(profile.occupancy());
}

}  // namespace gcn::profile
