#include "emu/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "isa/support/names.hpp"

namespace gcn::emu {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;
constexpr std::array<std::string_view, 4> kStatusNames = {"ok", "findings", "fault", "refused"};

constexpr size_t kMostErrorsShown = 20;
constexpr size_t kMostNotesShown = 10;

/// Calls visit(index, is_shown) for each finding. What ended or refused a launch is always shown.
template <class Visit>
void apply_text_cap(const Report& report, Visit visit) {
  size_t errors = 0;
  size_t notes = 0;
  for (size_t index = 0; index < report.findings.size(); ++index) {
    const Finding& finding = report.findings[index];
    const bool is_within_cap =
        finding.severity == Severity::error ? errors++ < kMostErrorsShown : notes++ < kMostNotesShown;
    visit(index, is_within_cap || finding.is_fatal);
  }
}

/// Names and messages hold the user's bytes, which need not be UTF-8.
std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json json_of(const SourcePlace& place) {
  std::vector<unsigned> lanes;
  for_each_lane(place.lanes, [&](unsigned lane) { lanes.push_back(lane); });
  Json json = {{"file", place.file},
               {"line", place.line},
               {"column", place.column},
               {"pc", place.pc},
               {"instruction", place.instruction}};
  if (place.is_in_wave) json.update({{"workgroup", place.workgroup}, {"wave", place.wave}, {"lanes", lanes}});
  if (place.work_item) json["work_item"] = *place.work_item;
  if (!place.role.empty()) json["role"] = place.role;
  return json;
}

Json json_of(const Finding& finding) {
  Json places = Json::array();
  for (const SourcePlace& place : finding.places) places.push_back(json_of(place));
  return {
      {"kind", name_of(finding.kind)}, {"severity", finding.severity == Severity::error ? "error" : "note"},
      {"message", finding.message},    {"count", finding.count},
      {"kernel", finding.kernel},      {"places", places}};
}

// Buffers may hold millions of numbers, so these go straight to text.
std::string json_text_of(Element element) {
  if (!is_float(element.type)) {
    return size_of(element.type) == 8 ? fmt::format("\"{:#x}\"", element.bits) : element.text();
  }
  const double real = element.as_real();
  if (!std::isfinite(real)) return fmt::format("\"{}\"", element.text());
  // With a point or an exponent, so that readers take it for a float.
  const std::string text = fmt::format("{}", real);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string json_text_of(const NamedValues& named) {
  if (named.is_single) return json_text_of(named.values[0]);
  std::string text = "[";
  for (size_t index = 0; index < named.values.size(); ++index) {
    text += (index == 0 ? "" : ",") + json_text_of(named.values[index]);
  }
  return text + "]";
}

std::string one_per_line(char open, const std::vector<std::string>& members, char close) {
  if (members.empty()) return {open, close};
  return fmt::format("{}\n    {}\n  {}", open, fmt::join(members, ",\n    "), close);
}

}  // namespace

std::string_view name_of(Status status) { return kStatusNames[static_cast<size_t>(status)]; }
std::optional<Status> find_status(std::string_view name) {
  return find_enumerator<Status>(kStatusNames, name);
}

std::vector<Finding> Report::add(const LaunchResult& result) {
  status = std::max(status, result.status);
  statistics += result.statistics;
  seconds += result.seconds;

  std::vector<Finding> fresh;
  for (const Finding& finding : result.findings) {
    const auto earlier =
        std::ranges::find_if(findings, [&](const Finding& each) { return is_repeat(each, finding); });
    if (earlier == findings.end()) {
      findings.push_back(finding);
      fresh.push_back(finding);
    } else {
      earlier->count += finding.count;
      earlier->is_fatal |= finding.is_fatal;
    }
  }
  return fresh;
}

void Report::merge(const Report& other) {
  add({.status = other.status,
       .statistics = other.statistics,
       .seconds = other.seconds,
       .findings = other.findings});
}

std::string render_findings(const Report& report, size_t first, bool colour) {
  std::string text;
  apply_text_cap(report, [&](size_t index, bool is_shown) {
    if (index >= first && is_shown) text += render(report.findings[index], colour);
  });
  return text;
}

std::string render_omitted(const Report& report) {
  std::map<std::string_view, size_t> by_kind;
  size_t total = 0;
  apply_text_cap(report, [&](size_t index, bool is_shown) {
    if (is_shown) return;
    ++by_kind[name_of(report.findings[index].kind)];
    ++total;
  });
  if (total == 0) return "";
  std::vector<std::string> counts;
  for (const auto& [kind, count] : by_kind) counts.push_back(fmt::format("{} {}", count, kind));
  return fmt::format("gcnemu: {} more {} not shown ({}); --report and --sarif have all {}\n", total,
                     total == 1 ? "finding is" : "findings are", fmt::join(counts, ", "),
                     report.findings.size());
}

void Report::set(NamedValues named) {
  std::erase_if(values, [&](const NamedValues& each) { return each.name == named.name; });
  values.push_back(std::move(named));
}

std::string to_json(const Report& report) {
  std::vector<std::string> values;
  for (const NamedValues& named : report.values)
    values.push_back(dump(named.name) + ": " + json_text_of(named));
  std::vector<std::string> findings;
  for (const Finding& finding : report.findings) findings.push_back(dump(json_of(finding)));
  const Json stats = {{"workgroups", report.statistics.workgroups},
                      {"waves", report.statistics.waves},
                      {"wave_instructions", report.statistics.wave_instructions},
                      {"seconds", report.seconds}};

  std::string text = fmt::format("{{\n  \"version\": {}", kReportVersion);
  const auto add = [&](const std::string& name, const std::string& value) {
    text += fmt::format(",\n  {}: {}", dump(name), value);
  };
  add("status", dump(name_of(report.status)));
  add("values", one_per_line('{', values, '}'));
  add("stats", dump(stats));
  add("findings", one_per_line('[', findings, ']'));
  for (const auto& [name, section] : report.sections) add(name, section);
  return text + "\n}\n";
}

std::string json_string(std::string_view text) { return dump(text); }

}  // namespace gcn::emu
