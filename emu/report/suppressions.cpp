#include "emu/report/suppressions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "emu/report/report.hpp"
#include "isa/object/symbol_name.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

constexpr size_t kMaxSuppressionFileBytes = size_t{16} << 20;
constexpr std::string_view kConjunction = " & ";

bool glob_matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

/// A pattern that matches `text` itself, and survives the reading of its line.
std::string glob_for(std::string_view text) {
  std::string pattern;
  for (size_t index = 0; index < text.size(); ++index) {
    const char byte = text[index];
    const bool is_lost =
        static_cast<unsigned char>(byte) < ' ' || (byte == ' ' && (index == 0 || index + 1 == text.size()));
    if (std::string_view("\\*?[#&").find(byte) != std::string_view::npos) pattern += '\\';
    pattern += is_lost ? '?' : byte;
  }
  return pattern;
}

std::string_view without_comment(std::string_view line) {
  for (size_t index = 0; index < line.size(); index += line[index] == '\\' ? 2 : 1) {
    if (line[index] == '#') return line.substr(0, index);
  }
  return line;
}

std::vector<std::string> split_conjunction(std::string_view where) {
  std::vector<std::string> patterns;
  for (size_t end = 0; (end = where.find(kConjunction)) != std::string_view::npos;) {
    patterns.emplace_back(trim(where.substr(0, end)));
    where.remove_prefix(end + kConjunction.size());
  }
  patterns.emplace_back(where.empty() ? "*" : trim(where));
  return patterns;
}

bool names_place(const std::string& pattern, const SourcePlace& place) {
  const auto names = [&pattern](const std::string& text) {
    return glob_matches(pattern, text) || glob_matches("*/" + pattern, text);
  };
  return names(place.file) || names(fmt::format("{}:{}", place.file, place.line)) ||
         to_lower(pattern) == fmt::format("{:#x}", place.pc);
}

bool names_finding(const std::string& pattern, const Finding& finding) {
  const std::string plain = isa::plain_name(finding.kernel);
  if (glob_matches(pattern, finding.kernel) || glob_matches(pattern, plain) ||
      glob_matches(pattern, plain.substr(0, plain.find('<'))))
    return true;
  if (finding.places.empty()) return glob_matches(pattern, finding.message);
  return std::ranges::any_of(finding.places,
                             [&](const SourcePlace& place) { return names_place(pattern, place); });
}

std::string rule_for(const Finding& finding) {
  std::vector<std::string> patterns;
  if (!finding.kernel.empty()) patterns.push_back(glob_for(finding.kernel));
  for (const SourcePlace& place : finding.places) {
    // The file goes by its own name, so that the rule holds in another checkout too.
    const std::string name = std::filesystem::path(place.file).filename();
    patterns.push_back(place.line != 0 ? fmt::format("{}:{}", glob_for(name), place.line)
                                       : fmt::format("{:#x}", place.pc));
  }
  if (finding.places.empty()) patterns.push_back(glob_for(finding.message));
  return fmt::format("{:<24}{}\n", name_of(finding.kind), fmt::join(patterns, kConjunction));
}

}  // namespace

FindingKinds parse_check_kinds(std::string_view patterns) {
  const std::span<const std::string_view> names = finding_kind_names().first(kCheckKindCount);
  FindingKinds all;
  for (const std::string_view part : split(patterns, ',')) {
    const std::string pattern = to_lower(trim(part));
    FindingKinds kinds;
    for (size_t kind = 0; kind < names.size(); ++kind)
      kinds[kind] = glob_matches(pattern, std::string(names[kind]));
    if (kinds.none()) {
      const std::string hint = did_you_mean(pattern, names);
      throw InputError(
          fmt::format("'{}' is no kind of check{}", trim(part),
                      hint.empty() ? fmt::format("; there are {}", fmt::join(names, ", ")) : hint));
    }
    all |= kinds;
  }
  return all;
}

void Suppressions::read(const std::filesystem::path& path) {
  const std::string text = read_text(path, kMaxSuppressionFileBytes);
  size_t number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    line = trim(without_comment(line));
    if (line.empty()) continue;
    const std::string_view kinds = line.substr(0, line.find_first_of(" \t"));
    try {
      rules_.push_back({parse_check_kinds(kinds), split_conjunction(trim(line.substr(kinds.size())))});
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", path.string(), number, error.what()));
    }
  }
}

bool Suppressions::covers(const Finding& finding) const {
  return std::ranges::any_of(rules_, [&finding](const Rule& rule) {
    const auto is_named = [&rule](const SourcePlace& place) {
      return std::ranges::any_of(rule.patterns,
                                 [&](const std::string& pattern) { return names_place(pattern, place); });
    };
    return rule.kinds[static_cast<size_t>(finding.kind)] &&
           std::ranges::all_of(rule.patterns,
                               [&](const std::string& pattern) { return names_finding(pattern, finding); }) &&
           (rule.patterns.size() == 1 || std::ranges::all_of(finding.places, is_named));
  });
}

std::string to_suppressions(const Report& report) {
  // Sorted, so that the file changes only where the findings do.
  std::set<std::string> rules;
  for (const Finding& finding : report.findings) {
    if (!finding.is_fatal) rules.insert(rule_for(finding));
  }
  return fmt::format("# For gcnemu --suppress: KIND  KERNEL & PLACE & PLACE\n{}", fmt::join(rules, ""));
}

}  // namespace gcn::emu
