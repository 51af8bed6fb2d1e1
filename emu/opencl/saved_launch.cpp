#include "emu/opencl/saved_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "emu/launchfile/npy.hpp"
#include "isa/support/file.hpp"

namespace gcn::opencl {
namespace {

using emu::ElementType;

// Of a scalar, a vector or a pointer to one; bytes for anything else.
ElementType element_type_in(std::string_view type_name) {
  using enum ElementType;
  static const std::map<std::string_view, ElementType> kTypes{
      {"char", i8},  {"uchar", u8},  {"short", i16}, {"ushort", u16}, {"int", i32},   {"uint", u32},
      {"long", i64}, {"ulong", u64}, {"half", f16},  {"float", f32},  {"double", f64}};
  const auto found = kTypes.find(type_name.substr(0, type_name.find_first_of("123468*")));
  return found != kTypes.end() ? found->second : u8;
}

emu::Values values_in(std::span<const std::byte> bytes, ElementType type) {
  return {bytes.size() % size_of(type) == 0 ? type : ElementType::u8, {bytes.begin(), bytes.end()}};
}

// As numbers, where the text gives the same bits back.
std::string value_spec(std::span<const std::byte> bytes, ElementType type) {
  const emu::Values values = values_in(bytes, type);
  std::vector<std::string> numbers;
  bool is_exact = values.type != ElementType::u8 && values.size() != 3;
  for (size_t i = 0; is_exact && i < values.size(); ++i) {
    numbers.push_back(values[i].text());
    is_exact = emu::Element::parse(values.type, numbers.back()).bits == values[i].bits;
  }
  if (is_exact) return fmt::format("{}:{}", name_of(values.type), fmt::join(numbers, ","));
  return fmt::format("bytes:{:02x}", fmt::join(bytes, ""));
}

}  // namespace

std::filesystem::path SavedLaunch::unused_path(const std::filesystem::path& directory,
                                               const std::string& kernel) {
  std::string stem = kernel;
  std::replace_if(stem.begin(), stem.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  for (unsigned number = 1;; ++number) {
    const auto path = directory / fmt::format("{}-{}.toml", stem, number);
    if (!std::filesystem::exists(path)) return path;
  }
}

SavedLaunch::SavedLaunch(const std::filesystem::path& path, const Settings& settings,
                         const emu::Launch& launch, std::span<const KernelArgument> arguments)
    : file_{.path = path,
            .file = launch.program().name(),
            .targets = settings.common.targets,
            .device = settings.common.device} {
  std::filesystem::create_directories(path.parent_path());
  write_file(file_.resolve(file_.file), launch.program().object().elf().bytes);

  const emu::LaunchShape& shape = launch.shape();
  const auto used = [&](const auto& sizes) {
    return std::vector<uint64_t>(&sizes[0], &sizes[0] + shape.dimensions);
  };
  emu::LaunchSpec spec{
      .kernel = launch.kernel().name, .global = used(shape.global), .local = used(shape.local)};
  if (shape.offset != decltype(shape.offset){}) spec.offset = used(shape.offset);
  const auto& metadata = launch.kernel().metadata;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const ElementType type = metadata ? element_type_in(metadata->args[index].type_name) : ElementType::u32;
    spec.arguments.push_back(describe(arguments[index], index, type));
  }
  file_.launches = {spec};
  write_file(path, to_toml(file_));
}

std::string SavedLaunch::describe(const KernelArgument& argument, size_t index, ElementType type) {
  const emu::Argument& value = argument.value;
  switch (value.kind) {
    case emu::Argument::Kind::value: return value_spec(value.bytes, type);
    case emu::Argument::Kind::local: return fmt::format("local:{}", value.local_bytes);
    case emu::Argument::Kind::buffer: return value.buffer ? save_buffer(*value.buffer, index, type) : "null";
    case emu::Argument::Kind::image:
      file_.images[fmt::format("image{}", index)] = {*argument.memory->layout,
                                                     save_buffer(*value.buffer, index, type)};
      return fmt::format("@image{}", index);
    default:
      file_.samplers[fmt::format("sampler{}", index)] = argument.sampler->state;
      return fmt::format("@sampler{}", index);
  }
}

std::string SavedLaunch::save_buffer(const emu::Buffer& buffer, size_t index, ElementType type) {
  const auto [entry, is_new] = buffers_.try_emplace(&buffer.whole());
  SavedBuffer& saved = entry->second;
  if (is_new) {
    saved = {fmt::format("buffer{}", index), values_in(buffer.whole().bytes(), type)};
    file_.buffers[saved.name] = "buf:" + save_values(saved.name, saved.before);
  }
  if (&buffer == &buffer.whole()) return "@" + saved.name;
  return fmt::format("@{}+{}:{}", saved.name, buffer.offset_in_whole(), buffer.size());
}

std::string SavedLaunch::save_values(const std::string& role, const emu::Values& values) const {
  const std::string name = fmt::format("{}.{}.npy", file_.path.stem().string(), role);
  emu::write_npy(file_.resolve(name), values);
  return name;
}

void SavedLaunch::record(const emu::LaunchResult& result) {
  if (result.status >= emu::Status::fault || result.abandoned) return;
  std::map<std::string, std::string> changed;
  for (const auto& [buffer, saved] : buffers_) {
    const emu::Values after = values_in(buffer->bytes(), saved.before.type);
    if (after.bytes != saved.before.bytes) changed[saved.name] = save_values(saved.name + ".expected", after);
  }
  emu::Expectation& expected =
      file_.launches.front().expect.emplace(emu::Expectation{.printed = result.printed});
  for (const auto& [name, file] : changed) expected.values.push_back({name, {file}});
  write_file(file_.path, to_toml(file_));
}

}  // namespace gcn::opencl
