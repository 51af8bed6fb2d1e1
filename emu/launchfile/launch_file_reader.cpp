#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "emu/launchfile/launch_file.hpp"
#include "emu/launchfile/settings.hpp"
#include "emu/launchfile/toml_table.hpp"
#include "isa/support/file.hpp"
#include "isa/support/number.hpp"

namespace gcn::emu {
namespace {

/// A key that the table has replaces what `owner` holds.
template <class Owner>
void read_settings(TomlTable& table, std::span<const Setting<Owner>> settings, Owner& owner) {
  using Form = typename Setting<Owner>::Form;
  for (const Setting<Owner>& setting : settings) {
    const auto take = [&](const std::string& text) { setting.take(owner, text); };
    if (setting.form == Form::single) table.with(setting.key, take);
    if (setting.form == Form::list) table.for_each(setting.key, take);
    if (setting.form == Form::flag) {
      bool is_set = !setting.texts(owner).empty();
      table.get(setting.key, is_set);
      take(is_set ? "true" : "false");
    }
    if (setting.form != Form::sizes) continue;
    std::string sizes;
    table.for_each(setting.key,
                   [&](const std::string& size) { take(sizes += (sizes.empty() ? "" : ",") + size); });
  }
}

Expectation read_expectation(const toml::node& node) {
  TomlTable table(TomlTable::as_table(node, "expect"));
  Expectation expectation;
  table.with("status", [&](const std::string& name) {
    if (!find_status(name)) throw InputError("it must be ok, findings, fault or refused");
    expectation.status = *find_status(name);
  });
  table.for_each("findings", [&](const std::string& name) {
    const std::optional<FindingKind> kind = find_finding_kind(name);
    if (!kind) throw InputError(fmt::format("the kinds are {}", fmt::join(finding_kind_names(), ", ")));
    expectation.findings.insert(*kind);
  });
  table.with("message", [&](const std::string& text) { expectation.message = text; });
  table.with("printf", [&](const std::string& text) { expectation.printed = text; });
  for (const std::string& what : table.unknown_keys()) {
    ExpectedValues& values = expectation.values.emplace_back(ExpectedValues{what});
    values.is_list = table.find(what)->is_array();
    table.for_each(what, [&](const std::string& text) { values.texts.push_back(text); });
  }
  return expectation;
}

LaunchSpec read_launch(TomlTable& table) {
  LaunchSpec launch;
  table.with("file", [&](const std::string& text) { launch.file = text; });
  read_settings(table, launch_settings(), launch);
  if (const toml::node* node = table.find("expect")) launch.expect = read_expectation(*node);
  return launch;
}

std::vector<LaunchSpec> read_launch_list(const toml::node& node, const LaunchSpec& defaults) {
  if (!node.is_array_of_tables()) TomlTable::fail(node.source(), "write each launch under [[launch]]");
  if (defaults.expect)
    TomlTable::fail(node.source(), "with [[launch]], write [launch.expect] after each one");
  std::vector<LaunchSpec> launches;
  for (const toml::node& element : *node.as_array()) {
    TomlTable table(*element.as_table());
    LaunchSpec& launch = launches.emplace_back(read_launch(table));
    table.reject_unknown_keys();
    for (const Setting<LaunchSpec>& setting : launch_settings()) {
      if (table.find(setting.key) != nullptr) continue;
      for (const std::string& text : setting.texts(defaults)) setting.take(launch, text);
    }
  }
  return launches;
}

template <class Enum>
void read_image_setting(TomlTable& table, std::string_view key, Enum& value) {
  table.with(key, [&](const std::string& name) { value = parse_image_setting<Enum>(name); });
}

ImageSpec read_image(const toml::node& node) {
  TomlTable table(TomlTable::as_table(node, "an image"));
  ImageSpec image;
  read_image_setting(table, "kind", image.layout.kind);
  read_image_setting(table, "order", image.layout.format.order);
  read_image_setting(table, "type", image.layout.format.type);
  size_t dimensions = 0;
  table.for_each("size", [&](const std::string& text) {
    if (dimensions == image.layout.extent.size()) throw InputError("it has more than three dimensions");
    image.layout.extent[dimensions++] = parse_unsigned(text, 1, kMaxImageBufferPixels);
  });
  table.with("data", [&](const std::string& spec) { image.data = spec; });
  table.reject_unknown_keys();
  if (dimensions == 0) TomlTable::fail(node.source(), "an image needs a size, such as size = [64, 64]");
  return image;
}

SamplerState read_sampler(const toml::node& node) {
  TomlTable table(TomlTable::as_table(node, "a sampler"));
  SamplerState sampler;
  table.get("normalized", sampler.normalized);
  read_image_setting(table, "addressing", sampler.addressing);
  read_image_setting(table, "filter", sampler.filter);
  table.reject_unknown_keys();
  return sampler;
}

SavedState read_state(const toml::node& node) {
  TomlTable table(TomlTable::as_table(node, "state"));
  SavedState state;
  table.with("launches", [&](const std::string& text) { state.launches = parse_unsigned(text); });
  table.with("code-address", [&](const std::string& text) { state.code_address = parse_unsigned(text); });
  table.get("initialised", state.is_initialised);
  table.with("image", [&](const std::string& text) { state.image = text; });
  table.with("gds", [&](const std::string& text) { state.gds = text; });
  table.reject_unknown_keys();
  return state;
}

void read_addresses(const toml::node& node, LaunchFile& file) {
  TomlTable table(TomlTable::as_table(node, "addresses"));
  for (const auto& buffer : file.buffers)
    table.with(buffer.first,
               [&](const std::string& text) { file.addresses[buffer.first] = parse_unsigned(text); });
  table.reject_unknown_keys();
}

template <class Value, class Read>
void read_named(TomlTable& table, std::string_view key, std::map<std::string, Value>& named, Read read) {
  const toml::node* node = table.find(key);
  if (node == nullptr) return;
  for (const auto& [name, value] : TomlTable::as_table(*node, key)) named.emplace(name.str(), read(value));
}

}  // namespace

LaunchFile read_launch_file(const std::filesystem::path& path) {
  return parse_launch_file(read_text(path), path);
}

LaunchFile parse_launch_file(const std::string& source, const std::filesystem::path& path) {
  const toml::table document = parse_toml(source, path.string());
  TomlTable table(document);
  table.with("version", [](const std::string& version) {
    if (version == std::to_string(LaunchFile::kVersion)) return;
    throw InputError(fmt::format("this gcnemu reads launch files of version {}", LaunchFile::kVersion));
  });

  LaunchFile file{.path = path};
  table.get("check", file.check);
  read_settings(table, file_settings(), file);
  table.get("tolerance", file.tolerance);
  read_named(table, "buffers", file.buffers,
             [](const toml::node& node) { return TomlTable::scalar_text(node, "buffers"); });
  if (const toml::node* node = table.find("addresses")) read_addresses(*node, file);
  if (const toml::node* node = table.find("state")) file.state = read_state(*node);
  read_named(table, "images", file.images, read_image);
  read_named(table, "samplers", file.samplers, read_sampler);

  LaunchSpec top = read_launch(table);
  file.file = std::exchange(top.file, {});
  const toml::node* list = table.find("launch");
  table.reject_unknown_keys();
  file.launches = list != nullptr ? read_launch_list(*list, top) : std::vector{top};
  const auto has_no_file = [](const LaunchSpec& launch) { return launch.file.empty(); };
  if (file.file.empty() && std::any_of(file.launches.begin(), file.launches.end(), has_no_file)) {
    throw InputError(
        fmt::format("{}: it names nothing to run; add a line such as file = \"kernel.s\"", path.string()));
  }
  return file;
}

}  // namespace gcn::emu
