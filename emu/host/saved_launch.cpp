#include "emu/host/saved_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "emu/host/outputs.hpp"
#include "emu/launchfile/npy.hpp"
#include "isa/object/symbol_name.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/file.hpp"

namespace gcn::host {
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

/// Short and plain enough for any file system: a mangled name can have thousands of letters.
std::string file_stem_for(std::string name) {
  constexpr size_t kLongestStem = 80;
  name.resize(std::min(name.size(), kLongestStem));
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

}  // namespace

std::unique_ptr<SavedLaunch> LaunchSaver::save(const LaunchRequest& request) {
  if (settings_.save_directory.empty()) return nullptr;
  const std::string& kernel = request.kernel->name;
  const uint64_t count = ++launch_counts_[kernel];
  if (count == settings_.saves_per_kernel + uint64_t{1}) {
    print_note(fmt::format("only the first {} launches of '{}' are saved; see --save-limit",
                           settings_.saves_per_kernel, isa::demangled(kernel)));
  }
  if (count > settings_.saves_per_kernel) return nullptr;

  const std::filesystem::path directory = settings_.save_directory;
  std::filesystem::create_directories(directory);
  const DirectoryLock lock(directory);
  const std::string stem = file_stem_for(isa::plain_name(kernel));
  while (true) {
    const std::filesystem::path path = directory / fmt::format("{}-{}.toml", stem, ++last_numbers_[stem]);
    if (!std::filesystem::exists(path)) return std::make_unique<SavedLaunch>(path, settings_, request);
  }
}

SavedLaunch::SavedLaunch(const std::filesystem::path& path, const Settings& settings,
                         const LaunchRequest& request)
    : device_(request.module->device()),
      file_{.path = path, .targets = settings.common.targets, .device = settings.common.device} {
  const std::vector<uint8_t>& code = request.module->program().object().elf().bytes;
  const size_t hash =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(code.data()), code.size()});
  file_.file = fmt::format("program-{:016x}.hsaco", hash);
  if (!std::filesystem::exists(file_.resolve(file_.file))) write_file(file_.resolve(file_.file), code);
  if (file_.targets.empty()) file_.targets = {std::string(device_.target().chip)};

  const emu::LaunchShape& shape = request.shape;
  const auto used = [&](const auto& sizes) {
    return std::vector<uint64_t>(&sizes[0], &sizes[0] + shape.dimensions);
  };
  emu::LaunchSpec spec{.kernel = request.kernel->name,
                       .global = used(shape.global),
                       .local = used(shape.local),
                       .lds = shape.dynamic_lds,
                       .is_cooperative = shape.is_cooperative};
  if (shape.offset != decltype(shape.offset){}) spec.offset = used(shape.offset);
  for (size_t index = 0; index < request.arguments.size(); ++index)
    spec.arguments.push_back(describe(request, index));
  std::vector<std::span<const std::byte>> reachable;
  for (const emu::Argument& argument : request.arguments) reachable.emplace_back(argument.bytes);
  for (const auto& [address, saved] : buffers_) reachable.emplace_back(saved.before.bytes);
  for (const std::span<const std::byte> bytes : reachable) save_buffers_pointed_at_by(bytes);
  const emu::Buffer* heap = device_.heap().find_root();
  if (heap != nullptr && request.module->host_use_of(*request.kernel) == emu::HostUse::freely) {
    save_buffer(*heap, "heap", ElementType::u8);
    save_buffers_pointed_at_by(heap->bytes());
  }
  save_state(*request.module);
  file_.launches = {spec};
  write_file(path, to_toml(file_));
}

std::string SavedLaunch::describe(const LaunchRequest& request, size_t index) {
  const emu::Argument& value = request.arguments[index];
  const std::vector<isa::ArgumentMetadata> parameters =
      request.module->program().parameters_of(*request.kernel);
  const bool is_declared = index < parameters.size();
  const ElementType type = is_declared ? element_type_in(parameters[index].type_name) : ElementType::u32;
  const auto save_own_buffer = [&] {
    return save_buffer(*value.buffer, fmt::format("buffer{}", index), type);
  };
  switch (value.kind) {
    case emu::Argument::Kind::value: {
      // HIP passes a pointer as its value.
      const bool is_pointer = is_declared && parameters[index].value_kind == "global_buffer" &&
                              value.bytes.size() == sizeof(uint64_t);
      const emu::Buffer* buffer =
          is_pointer ? device_.buffer_at(load_bytes<uint64_t>(value.bytes.data())) : nullptr;
      if (buffer == nullptr || buffer->address() != load_bytes<uint64_t>(value.bytes.data()))
        return value_spec(value.bytes, is_pointer ? ElementType::u64 : type);
      return save_buffer(*buffer, fmt::format("buffer{}", index), type);
    }
    case emu::Argument::Kind::local: return fmt::format("local:{}", value.local_bytes);
    case emu::Argument::Kind::buffer: return value.buffer ? save_own_buffer() : "null";
    case emu::Argument::Kind::image:
      file_.images[fmt::format("image{}", index)] = {request.images.at(index), save_own_buffer()};
      return fmt::format("@image{}", index);
    default:
      file_.samplers[fmt::format("sampler{}", index)] = request.samplers.at(index);
      return fmt::format("@sampler{}", index);
  }
}

std::string SavedLaunch::save_buffer(const emu::Buffer& buffer, const std::string& name, ElementType type) {
  const emu::Buffer& whole = buffer.whole();
  const auto [entry, is_new] = buffers_.try_emplace(whole.address());
  SavedBuffer& saved = entry->second;
  if (is_new) {
    saved = {name, values_in(whole.bytes(), type)};
    file_.buffers[name] = "buf:" + save_values(name, saved.before);
    file_.addresses[name] = whole.address();
  }
  if (&buffer == &whole) return "@" + saved.name;
  return fmt::format("@{}+{}:{}", saved.name, buffer.offset_in_whole(), buffer.size());
}

// A kernel also reaches buffers through pointers in structures and in other buffers. Whatever looks like one
// counts.
void SavedLaunch::save_buffers_pointed_at_by(std::span<const std::byte> bytes) {
  for (std::vector pending{bytes}; !pending.empty();) {
    const std::span<const std::byte> words = pending.back();
    pending.pop_back();
    for (size_t at = 0; at + sizeof(uint64_t) <= words.size(); at += sizeof(uint64_t)) {
      const auto word = load_bytes<uint64_t>(&words[at]);
      if (word <= UINT32_MAX || word >= emu::AddressSpace::kEnd) continue;
      const emu::Buffer* buffer = device_.buffer_at(word);
      if (buffer == nullptr) buffer = device_.buffer_at(word - 1);  // A pointer to the end.
      if (buffer == nullptr || buffers_.contains(buffer->address())) continue;
      save_buffer(*buffer, fmt::format("reached{}", buffers_.size()), ElementType::u8);
      pending.push_back(buffer->bytes());
    }
  }
}

void SavedLaunch::save_state(const emu::Module& module) {
  emu::SavedState& state = file_.state.emplace(emu::SavedState{.launches = device_.dispatch_count(),
                                                               .code_address = module.to_guest(0),
                                                               .is_initialised = module.is_initialised()});
  // Kernels change variables, and a HIP program constants too.
  const std::vector<uint8_t> fresh = module.program().object().load(module.to_guest(0));
  const std::span<const std::byte> image = module.image();
  if (!std::ranges::equal(std::as_bytes(std::span(fresh)), image.first(fresh.size()))) {
    state.image = save_values("image", values_in(image, ElementType::u8));
    save_buffers_pointed_at_by(image);
  }
  const std::span<const std::byte> gds = device_.gds().contents.bytes;
  if (std::ranges::any_of(gds, [](std::byte each) { return each != std::byte(); }))
    state.gds = save_values("gds", values_in(gds, ElementType::u32));
}

std::string SavedLaunch::save_values(const std::string& role, const emu::Values& values) const {
  const std::string name = fmt::format("{}.{}.npy", file_.path.stem().string(), role);
  emu::write_npy(file_.resolve(name), values);
  return name;
}

void SavedLaunch::record(const emu::LaunchResult& result) {
  if (result.status >= emu::Status::fault || result.abandoned) return;
  std::map<std::string, std::string> changed;
  for (const auto& [address, saved] : buffers_) {
    const emu::Buffer* buffer = device_.buffer_at(address);
    if (buffer == nullptr) continue;  // One that only looked as if it was reached, and has been freed since.
    const emu::Values after = values_in(buffer->bytes(), saved.before.type);
    if (after.bytes != saved.before.bytes) changed[saved.name] = save_values(saved.name + ".expected", after);
  }
  emu::Expectation& expected =
      file_.launches.front().expect.emplace(emu::Expectation{.printed = result.printed});
  for (const auto& [name, file] : changed) expected.values.push_back({name, {file}});
  write_file(file_.path, to_toml(file_));
}

}  // namespace gcn::host
