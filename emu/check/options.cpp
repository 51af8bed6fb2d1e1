#include "emu/check/options.hpp"

#include <fnmatch.h>

#include <algorithm>

#include <fmt/format.h>

#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/text.hpp"

namespace gcn::check {
namespace {

constexpr size_t kMaxSuppressionFileBytes = size_t{16} << 20;

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::vector<std::string> names_of_checks() {
  std::vector<std::string> names;
  for (size_t kind = 0; kind < emu::kCheckKindCount; ++kind) {
    names.emplace_back(name_of(static_cast<emu::FindingKind>(kind)));
  }
  return names;
}

bool names_place(const std::string& where, const emu::SourcePlace& place) {
  const auto names = [&where](const std::string& text) {
    return matches(where, text) || matches("*/" + where, text);
  };
  return names(place.file) || names(fmt::format("{}:{}", place.file, place.line)) ||
         to_lower(where) == fmt::format("{:#x}", place.pc);
}

}  // namespace

CheckOptions::Kinds CheckOptions::kinds_matching(std::string_view patterns) {
  const std::vector<std::string> names = names_of_checks();
  Kinds all;
  for (const std::string_view part : split(patterns, ',')) {
    const std::string pattern = to_lower(trim(part));
    Kinds kinds;
    for (size_t kind = 0; kind < names.size(); ++kind) kinds[kind] = matches(pattern, names[kind]);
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

void CheckOptions::switch_off(std::string_view kinds) { off_ |= kinds_matching(kinds); }

void CheckOptions::read_suppressions(const std::filesystem::path& path) {
  const std::string text = read_text(path, kMaxSuppressionFileBytes);
  size_t number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    line = trim(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const std::string_view kinds = line.substr(0, line.find_first_of(" \t"));
    const std::string_view where = trim(line.substr(kinds.size()));
    try {
      suppressions_.push_back({kinds_matching(kinds), where.empty() ? "*" : std::string(where)});
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", path.string(), number, error.what()));
    }
  }
}

bool CheckOptions::suppresses(const emu::Finding& finding) const {
  return std::any_of(suppressions_.begin(), suppressions_.end(), [&finding](const Suppression& rule) {
    const auto named = [&rule](const emu::SourcePlace& place) { return names_place(rule.where, place); };
    return rule.kinds[static_cast<size_t>(finding.kind)] &&
           (matches(rule.where, finding.kernel) ||
            std::any_of(finding.places.begin(), finding.places.end(), named));
  });
}

}  // namespace gcn::check
