#include "emu/cli/golden.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "emu/launchfile/npy.hpp"
#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::cli {
namespace {

constexpr size_t kMostValuesInline = 4096;
constexpr size_t kMostMismatchesShown = 4;

const emu::LaunchSpec& spec_of(const FinishedLaunch& launch) {
  return launch.launch_set.file().launches[launch.index];
}

bool names_npy(const emu::ExpectedValues& values) {
  return !values.is_list && emu::is_npy_name(values.texts.at(0));
}

std::set<emu::FindingKind> kinds_in(const emu::LaunchResult& result) {
  std::set<emu::FindingKind> kinds;
  for (const emu::Finding& finding : result.findings) kinds.insert(finding.kind);
  return kinds;
}

std::string kinds_text(const std::set<emu::FindingKind>& kinds) {
  std::vector<std::string_view> names;
  for (const emu::FindingKind kind : kinds) names.push_back(name_of(kind));
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

bool some_message_holds(const emu::LaunchResult& result, const std::string& text) {
  return text.empty() ||
         std::any_of(result.findings.begin(), result.findings.end(), [&](const emu::Finding& finding) {
           return finding.message.find(text) != std::string::npos;
         });
}

bool elements_agree(emu::Element expected, emu::Element actual, double tolerance) {
  if (expected.bits == actual.bits) return true;
  if (!is_float(actual.type)) return false;
  const double want = expected.as_real();
  const double got = actual.as_real();
  if (std::isnan(want)) return std::isnan(got);
  return tolerance > 0 && std::isfinite(want) && std::abs(got - want) <= tolerance * std::abs(want);
}

/// Throws InputError if they cannot be of the type of `actual`.
emu::Values values_expected(const emu::ExpectedValues& expected, const emu::Values& actual,
                            const emu::LaunchFile& file) {
  if (names_npy(expected)) {
    emu::Values values = emu::read_npy(file.resolve(expected.texts.front())).values;
    if (values.type == numpy_type_of(actual.type)) return {actual.type, std::move(values.bytes)};
    throw InputError(fmt::format("the file holds {}, not {}", name_of(values.type), name_of(actual.type)));
  }
  std::vector<emu::Element> values;
  for (const std::string& text : expected.texts) values.push_back(emu::Element::parse(actual.type, text));
  if (!expected.is_list && actual.size() > 1) values.resize(actual.size(), values.front());
  return emu::Values::of(actual.type, values);
}

std::optional<std::string> mismatch_between(const emu::Values& expected, const emu::NamedValues& actual,
                                            double tolerance) {
  if (expected.size() != actual.values.size()) {
    return fmt::format("expected {} values, got {}", expected.size(), actual.values.size());
  }
  std::string shown;
  size_t count = 0;
  for (size_t index = 0; index < expected.size(); ++index) {
    if (elements_agree(expected[index], actual.values[index], tolerance) || ++count > kMostMismatchesShown)
      continue;
    const std::string text =
        fmt::format("expected {}, got {}", expected[index].text(), actual.values[index].text());
    if (actual.is_single) return text;
    shown += fmt::format("\n    [{}] {}", index, text);
  }
  if (count == 0) return std::nullopt;
  return fmt::format("{} of {} values differ{}", count, expected.size(), shown);
}

std::optional<std::string> value_difference(const emu::ExpectedValues& expected,
                                            const FinishedLaunch& launch) {
  const std::optional<emu::NamedValues> actual = launch.launch_set.read(expected.what, launch.result);
  if (!actual) return "the first wave did not end";
  const emu::LaunchFile& file = launch.launch_set.file();
  try {
    return mismatch_between(values_expected(expected, actual->values, file), *actual, file.tolerance);
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string printf_difference(const std::string& expected, const std::string& actual) {
  const std::vector<std::string_view> wanted = split(expected, '\n');
  const std::vector<std::string_view> got = split(actual, '\n');
  const auto [want, have] = std::mismatch(wanted.begin(), wanted.end(), got.begin(), got.end());
  return fmt::format("printf, line {}: expected {}, got {}", want - wanted.begin() + 1,
                     want == wanted.end() ? "the end" : emu::json_string(*want),
                     have == got.end() ? "the end" : emu::json_string(*have));
}

void record_values(emu::ExpectedValues& expected, const emu::NamedValues& actual,
                   const FinishedLaunch& launch) {
  const emu::LaunchFile& file = launch.launch_set.file();
  std::string npy_name = !expected.texts.empty() && names_npy(expected) ? expected.texts.front() : "";
  expected.texts.clear();
  for (size_t index = 0; index < std::min(actual.values.size(), kMostValuesInline + 1); ++index) {
    const emu::Element element = actual.values[index];
    expected.texts.push_back(element.type == emu::ElementType::u64 ? fmt::format("{:#x}", element.bits)
                                                                   : element.text());
  }
  expected.is_list = !actual.is_single;
  if (npy_name.empty() && actual.values.size() <= kMostValuesInline) return;
  if (npy_name.empty())
    npy_name = fmt::format("{}.{}.{}.npy", file.path.stem().string(), launch.index + 1, expected.what);
  emu::write_npy(file.resolve(npy_name), actual.values);
  expected = {expected.what, {npy_name}};
}

std::vector<emu::ExpectedValues> values_to_record(const FinishedLaunch& launch) {
  const emu::LaunchSpec& spec = spec_of(launch);
  std::vector<emu::ExpectedValues> wanted =
      spec.expect ? spec.expect->values : std::vector<emu::ExpectedValues>();
  for (const std::string& what : spec.print) {
    if (std::none_of(wanted.begin(), wanted.end(), [&](const auto& each) { return each.what == what; })) {
      wanted.push_back({what});
    }
  }
  if (!wanted.empty() || launch.result.status >= emu::Status::fault) return wanted;
  for (const size_t index : launch.changed) wanted.push_back({fmt::format("arg{}", index)});
  return wanted;
}

}  // namespace

std::vector<std::string> differences(const FinishedLaunch& launch) {
  const emu::LaunchResult& result = launch.result;
  const emu::Expectation expected = spec_of(launch).expect.value_or(emu::Expectation{});
  std::vector<std::string> found;
  if (expected.status != result.status) {
    found.push_back(
        fmt::format("status: expected {}, got {}", name_of(expected.status), name_of(result.status)));
  }
  if (!spec_of(launch).expect) return found;
  if (expected.findings != kinds_in(result)) {
    found.push_back(fmt::format("findings: expected {}, got {}", kinds_text(expected.findings),
                                kinds_text(kinds_in(result))));
  }
  if (!some_message_holds(result, expected.message)) {
    found.push_back(fmt::format("message: no finding says {}", emu::json_string(expected.message)));
  }
  if (expected.printed != result.printed)
    found.push_back(printf_difference(expected.printed, result.printed));
  for (const emu::ExpectedValues& values : expected.values) {
    if (const auto difference = value_difference(values, launch))
      found.push_back(values.what + ": " + *difference);
  }
  return found;
}

emu::Expectation record_expectation(const FinishedLaunch& launch) {
  const emu::LaunchResult& result = launch.result;
  emu::Expectation recorded{.status = result.status, .findings = kinds_in(result), .printed = result.printed};
  if (const auto& old = spec_of(launch).expect; old && !old->message.empty() && !result.findings.empty()) {
    recorded.message =
        some_message_holds(result, old->message) ? old->message : result.findings.back().message;
  }
  for (emu::ExpectedValues& values : values_to_record(launch)) {
    const std::optional<emu::NamedValues> actual = launch.launch_set.read(values.what, result);
    if (!actual) continue;
    if (values.texts.empty() || value_difference(values, launch)) record_values(values, *actual, launch);
    recorded.values.push_back(std::move(values));
  }
  return recorded;
}

}  // namespace gcn::cli
