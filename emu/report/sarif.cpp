#include "emu/report/sarif.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

namespace gcn::emu {
namespace {

using SarifJson = nlohmann::ordered_json;

SarifJson sarif_text(std::string_view text) { return {{"text", text}}; }

/// A relative path stays relative, so that a viewer can resolve it in its own checkout.
std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : path) {
    const bool is_plain =
        byte < 0x80 && (std::isalnum(byte) != 0 ||
                        std::string_view("/-._~").find(static_cast<char>(byte)) != std::string_view::npos);
    uri += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// Our columns count bytes, and SARIF's count code points.
size_t code_point_column(const SourcePlace& place) {
  const std::string_view before = std::string_view(place.source_text).substr(0, place.column - 1);
  return place.column - std::ranges::count_if(before, [](char byte) { return (byte & 0xc0) == 0x80; });
}

SarifJson sarif_location(const SourcePlace& place) {
  SarifJson physical = {
      {"artifactLocation", {{"uri", uri_of(place.file)}}},
      {"address", {{"absoluteAddress", place.pc}, {"kind", "instruction"}, {"name", place.instruction}}}};
  if (place.line != 0) {
    physical["region"] = {{"startLine", place.line}};
    if (place.column != 0) physical["region"]["startColumn"] = code_point_column(place);
  }
  const std::string wave = place.is_in_wave ? describe_wave(place) : "";
  const std::string text = place.role + (place.role.empty() || wave.empty() ? "" : ", in ") + wave;
  SarifJson location = {{"physicalLocation", physical}};
  if (!text.empty()) location["message"] = sarif_text(text);
  return location;
}

SarifJson sarif_result(const Finding& finding) {
  SarifJson location = SarifJson::object();
  if (!finding.places.empty()) {
    location = sarif_location(finding.places.front());
  } else if (!finding.program.empty()) {
    location["physicalLocation"] = {{"artifactLocation", {{"uri", uri_of(finding.program)}}}};
  }
  if (!finding.kernel.empty())
    location["logicalLocations"].push_back({{"name", finding.kernel}, {"kind", "function"}});

  SarifJson result = {{"ruleId", name_of(finding.kind)},
                      {"ruleIndex", static_cast<size_t>(finding.kind)},
                      {"level", finding.severity == Severity::error ? "error" : "note"},
                      {"message", sarif_text(finding.message)},
                      {"occurrenceCount", finding.count}};
  if (!location.empty()) result["locations"].push_back(location);
  for (size_t index = 1; index < finding.places.size(); ++index) {
    SarifJson related = sarif_location(finding.places[index]);
    related["id"] = index;
    result["relatedLocations"].push_back(related);
  }
  return result;
}

}  // namespace

std::string to_sarif(const Report& report) {
  SarifJson driver = {{"name", "gcnemu"}, {"version", GCN_VERSION}};
  for (size_t number = 0; number < kFindingKindCount; ++number) {
    const auto kind = static_cast<FindingKind>(number);
    driver["rules"].push_back({{"id", name_of(kind)}, {"shortDescription", sarif_text(summary_of(kind))}});
  }
  SarifJson run = {
      {"tool", {{"driver", driver}}}, {"columnKind", "unicodeCodePoints"}, {"results", SarifJson::array()}};
  for (const Finding& finding : report.findings) run["results"].push_back(sarif_result(finding));

  SarifJson log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  log["runs"].push_back(run);
  return log.dump(2, ' ', false, SarifJson::error_handler_t::replace) + "\n";
}

}  // namespace gcn::emu
