#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <set>
#include <sstream>

#include "emu/launchfile/launch_file.hpp"
#include "emu/launchfile/settings.hpp"
#include "emu/launchfile/toml_table.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

constexpr size_t kLongestLine = 100;

std::string toml_string(std::string_view text, toml::format_flags flags = toml::format_flags::none) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              flags | toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string toml_key(const std::string& key) {
  const auto is_bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !key.empty() && std::all_of(key.begin(), key.end(), is_bare) ? key : toml_string(key);
}

/// Bare if TOML reads it back as the same number, and else as a string.
std::string toml_scalar(const std::string& text) {
  constexpr size_t kSafeIntegerDigits = 18;
  const std::string_view digits = std::string_view(text).substr(text.starts_with('-') ? 1 : 0);
  if (digits == "inf" || digits == "nan") return text;
  if (text == "-0") return "-0.0";
  const bool is_number = !digits.empty() && std::isdigit(static_cast<unsigned char>(digits.front())) != 0 &&
                         digits.find_first_not_of("0123456789.e+-") == std::string_view::npos;
  return is_number && (!is_decimal(digits) || digits.size() <= kSafeIntegerDigits) ? text : toml_string(text);
}

std::string assignment(const std::string& key, const std::string& value) {
  return fmt::format("{} = {}\n", toml_key(key), value);
}

/// A long list gets rows of a power of two, so that lanes and tiles line up.
template <class Quote>
std::string list_assignment(const std::string& key, std::vector<std::string> items, Quote quote) {
  size_t widest = 0;
  for (std::string& item : items) widest = std::max(widest, (item = quote(item)).size());
  const std::string line = assignment(key, fmt::format("[{}]", fmt::join(items, ", ")));
  if (line.size() <= kLongestLine) return line;
  const size_t per_row =
      std::min<size_t>(std::bit_floor(std::max<size_t>(kLongestLine / (widest + 2), 1)), 16);
  std::string rows;
  for (size_t first = 0; first < items.size(); first += per_row) {
    const auto row = std::span(items).subspan(first, std::min(per_row, items.size() - first));
    rows += fmt::format("  {},\n", fmt::join(row, ", "));
  }
  return assignment(key, "[\n" + rows + "]");
}

std::string string_list_assignment(const std::string& key, const std::vector<std::string>& items) {
  return list_assignment(key, items, [](const std::string& item) { return toml_string(item); });
}

template <class Owner>
std::string settings_text(std::span<const Setting<Owner>> settings, const Owner& owner) {
  using Form = typename Setting<Owner>::Form;
  std::string text;
  for (const Setting<Owner>& setting : settings) {
    const std::vector<std::string> texts = setting.texts(owner);
    const std::string key(setting.key);
    if (texts.empty()) continue;
    if (setting.form == Form::single) text += assignment(key, toml_scalar(texts.front()));
    if (setting.form == Form::list) text += string_list_assignment(key, texts);
    if (setting.form == Form::flag) text += assignment(key, "true");
    if (setting.form != Form::sizes) continue;
    const std::vector<std::string_view> sizes = split(texts.front(), ',');
    text += list_assignment(key, {sizes.begin(), sizes.end()}, toml_scalar);
  }
  return text;
}

std::string expectation_text(std::string_view header, const Expectation& expectation) {
  std::string text = fmt::format("[{}]\n", header);
  if (expectation.status != Status::ok)
    text += assignment("status", toml_string(name_of(expectation.status)));
  std::vector<std::string> kinds;
  for (const FindingKind kind : expectation.findings) kinds.emplace_back(name_of(kind));
  if (!kinds.empty()) text += string_list_assignment("findings", kinds);
  if (!expectation.message.empty()) text += assignment("message", toml_string(expectation.message));
  if (!expectation.printed.empty()) {
    std::string lines = toml_string(expectation.printed, toml::format_flags::allow_multi_line_strings);
    // TOML drops a line end that follows the opening quotes.
    text += assignment("printf", lines.starts_with("\"\"\"") ? lines.insert(3, "\n") : lines);
  }
  for (const ExpectedValues& values : expectation.values) {
    text += values.is_list ? list_assignment(values.what, values.texts, toml_scalar)
                           : assignment(values.what, toml_scalar(values.texts.at(0)));
  }
  return text;
}

std::string image_text(const ImageSpec& image) {
  const ImageLayout& layout = image.layout;
  return assignment("kind", toml_string(image_setting_name(layout.kind))) +
         assignment("order", toml_string(image_setting_name(layout.format.order))) +
         assignment("type", toml_string(image_setting_name(layout.format.type))) +
         assignment("size", fmt::format("[{}]", fmt::join(layout.extent, ", "))) +
         (image.data.empty() ? "" : assignment("data", toml_string(image.data)));
}

std::string sampler_text(const SamplerState& sampler) {
  return assignment("normalized", sampler.normalized ? "true" : "false") +
         assignment("addressing", toml_string(image_setting_name(sampler.addressing))) +
         assignment("filter", toml_string(image_setting_name(sampler.filter)));
}

std::string state_text(const SavedState& state) {
  std::string text = assignment("launches", std::to_string(state.launches));
  if (state.code_address) text += assignment("code-address", fmt::format("{:#x}", *state.code_address));
  if (state.is_initialised) text += assignment("initialised", "true");
  if (!state.image.empty()) text += assignment("image", toml_string(state.image));
  return state.gds.empty() ? text : text + assignment("gds", toml_string(state.gds));
}

/// Adds the lines that hold a node. Comments and blank lines between a table's keys are not among them.
void add_lines_of(const toml::node& node, std::set<size_t>& lines) {
  const toml::table* table = node.as_table();
  const bool is_spread = (table != nullptr && !table->is_inline()) || node.is_array_of_tables();
  const size_t last = is_spread ? node.source().begin.line : node.source().end.line;
  for (size_t line = node.source().begin.line; line <= last; ++line) lines.insert(line);
  if (table == nullptr) return;
  for (const auto& [key, value] : *table) add_lines_of(value, lines);
}

}  // namespace

std::string to_toml(const LaunchFile& file) {
  std::string text = assignment("version", std::to_string(LaunchFile::kVersion));
  if (!file.file.empty()) text += assignment("file", toml_string(file.file.string()));
  text += settings_text(file_settings(), file);
  if (file.check) text += assignment("check", "true");
  if (file.tolerance != 0) text += assignment("tolerance", fmt::format("{:#}", file.tolerance));
  if (!file.buffers.empty()) text += "\n[buffers]\n";
  for (const auto& [name, spec] : file.buffers) text += assignment(name, toml_string(spec));
  if (!file.addresses.empty()) text += "\n[addresses]\n";
  for (const auto& [name, address] : file.addresses) text += assignment(name, fmt::format("{:#x}", address));
  if (file.state) text += "\n[state]\n" + state_text(*file.state);
  for (const auto& [name, image] : file.images)
    text += fmt::format("\n[images.{}]\n{}", toml_key(name), image_text(image));
  for (const auto& [name, sampler] : file.samplers) {
    text += fmt::format("\n[samplers.{}]\n{}", toml_key(name), sampler_text(sampler));
  }
  for (const LaunchSpec& launch : file.launches) {
    text += "\n[[launch]]\n";
    if (!launch.file.empty()) text += assignment("file", toml_string(launch.file.string()));
    text += settings_text(launch_settings(), launch);
    if (launch.expect) text += "\n" + expectation_text("launch.expect", *launch.expect);
  }
  return text;
}

std::string replace_expectation(const std::string& text, size_t index, const Expectation& expectation) {
  const toml::table document = parse_toml(text, "");
  const toml::array* list = document["launch"].as_array();
  const toml::table& launch = list != nullptr ? *list->at(index).as_table() : document;
  if (launch.is_inline()) throw InputError("to update a launch, write it under [[launch]] and not in braces");

  std::set<size_t> own_lines;
  std::set<size_t> old_lines;
  add_lines_of(launch, own_lines);
  if (const toml::node* old = launch.get("expect")) add_lines_of(*old, old_lines);

  std::string updated;
  size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    if (old_lines.count(++number) == 0) updated += fmt::format("{}\n", line);
    if (number != *own_lines.rbegin()) continue;
    // A comment that stood above the old expectation stays above the new one.
    updated.erase(updated.find_last_not_of('\n') + 1);
    const bool after_comment = trim(split(updated, '\n').back()).starts_with('#');
    updated += (after_comment ? "\n" : "\n\n") +
               expectation_text(list != nullptr ? "launch.expect" : "expect", expectation);
  }
  return updated.erase(updated.find_last_not_of('\n') + 1) + "\n";
}

}  // namespace gcn::emu
