#include "emu/launchfile/launch_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "emu/launchfile/npy.hpp"
#include "emu/launchfile/wave_values.hpp"
#include "isa/codec/target_names.hpp"
#include "isa/support/error.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

BuildOptions build_options_of(const LaunchFile& file, bool colour) {
  BuildOptions options{.target = file.targets.empty() ? nullptr : &isa::target_named(file.targets.front()),
                       .definitions = file.definitions,
                       .cl_options = file.cl_options,
                       .colour = colour};
  options.features = isa::TargetFeatures::parse_attributes(file.attributes);
  if (!file.targets.empty())
    options.features = options.features.completed_by(isa::TargetId::parse(file.targets.front()).features);
  options.with_twin = file.check;
  if (file.optimisation) options.optimisation = *file.optimisation;
  for (const std::string& directory : file.include_directories) {
    options.include_directories.push_back(file.resolve(directory));
  }
  for (const LaunchSpec& launch : file.launches) {
    // Where the size is left to the kernel, one that requires none gets the default.
    const LaunchShape shape = shape_of(launch, {});
    options.groups.large |=
        uint64_t{shape.local[0]} * shape.local[1] * shape.local[2] > GroupFreedom::kUsualMaxItems;
    options.groups.partial |= !shape.is_uniform();
  }
  return options;
}

template <class Number>
void copy_sizes(const std::vector<uint64_t>& sizes, std::array<Number, 3>& to, Number rest) {
  for (size_t d = 0; d < to.size(); ++d) to[d] = d < sizes.size() ? static_cast<Number>(sizes[d]) : rest;
}

/// For `random`: the same in every run, and another for each buffer.
uint64_t seed_for_name(std::string_view name) {
  uint64_t seed = 0;
  for (const unsigned char letter : name) seed = seed * 257 + letter;
  return seed;
}

ElementType element_type_of(ChannelType channel) {
  switch (channel) {
    case ChannelType::snorm_int8:
    case ChannelType::signed_int8: return ElementType::i8;
    case ChannelType::snorm_int16:
    case ChannelType::signed_int16: return ElementType::i16;
    case ChannelType::unorm_int16:
    case ChannelType::unsigned_int16: return ElementType::u16;
    case ChannelType::signed_int32: return ElementType::i32;
    case ChannelType::unsigned_int32: return ElementType::u32;
    case ChannelType::half_float: return ElementType::f16;
    case ChannelType::float32: return ElementType::f32;
    default: return ElementType::u8;
  }
}

/// "argN" as N.
std::optional<size_t> argument_number(std::string_view name) {
  const std::string_view digits = name.substr(std::min<size_t>(name.size(), 3));
  if (!equals_ignoring_case(name.substr(0, 3), "arg") || !is_decimal(digits)) return std::nullopt;
  return parse_unsigned(digits);
}

/// "v2:f32" as "v2" and f32.
std::pair<std::string, std::optional<ElementType>> cut_view_type(const std::string& what) {
  const size_t colon = what.rfind(':');
  if (colon == std::string::npos || what.find(']', colon) != std::string::npos) return {what, std::nullopt};
  return {what.substr(0, colon), element_type_named(what.substr(colon + 1))};
}

}  // namespace

BuiltPrograms build_programs(const LaunchFile& file, bool colour) {
  BuildOptions options = build_options_of(file, colour);
  BuiltPrograms built;
  std::map<std::filesystem::path, std::shared_ptr<const Program>> by_path;
  // Of fat binaries, by name. The launches of one unit share its variables.
  std::map<std::string, std::shared_ptr<const Program>> units;
  for (const LaunchSpec& launch : file.launches) {
    const std::filesystem::path path = file.resolve(launch.file.empty() ? file.file : launch.file);
    std::shared_ptr<const Program> program = by_path[path];
    if (!program) {
      options.kernel = launch.kernel;
      BuildResult result = build_file(path, options);
      built.messages += result.messages;
      built.files_read.insert(built.files_read.end(), result.files_read.begin(), result.files_read.end());
      if (!result.program) return built;
      program = std::move(result.program);
      if (result.is_one_of_several) program = units.try_emplace(program->name(), program).first->second;
      if (!result.is_one_of_several) by_path[path] = program;
    }
    if (options.target == nullptr) options.target = &program->object().target();
    built.programs.push_back(program);
  }
  built.target = options.target;
  return built;
}

LaunchShape shape_of(const LaunchSpec& spec, const isa::Kernel& kernel) {
  LaunchShape shape{.dynamic_lds = spec.lds, .is_cooperative = spec.is_cooperative};
  copy_sizes(spec.global, shape.global, 1U);
  copy_sizes(spec.local, shape.local, 1U);
  copy_sizes(spec.offset, shape.offset, uint64_t{0});
  if (spec.local.empty()) {
    shape.local[0] = spec.global.empty() ? kWaveSize : std::min(kWaveSize, shape.global[0]);
    if (kernel.metadata) shape.local = kernel.metadata->reqd_workgroup_size.value_or(shape.local);
  }
  if (spec.global.empty()) shape.global = shape.local;
  const size_t used = shape.local[2] > 1 ? 3 : shape.local[1] > 1 ? 2 : 1;
  shape.dimensions = std::max({spec.global.size(), spec.local.size(), spec.offset.size(), used});
  return shape;
}

LaunchSet::LaunchSet(LaunchFile file, const BuiltPrograms& built)
    : file_(std::move(file)), device_(*built.target, file_.device) {
  std::map<const Program*, std::shared_ptr<Module>> loaded;
  for (const std::shared_ptr<const Program>& program : built.programs) {
    std::shared_ptr<Module>& module = loaded[program.get()];
    const bool is_placed = file_.state && modules_.empty();
    if (!module)
      module =
          std::make_shared<Module>(device_, program, is_placed ? file_.state->code_address : std::nullopt);
    modules_.push_back(module);
  }
  if (file_.state) restore(*file_.state);
  // First those that have an address, so that no other takes it.
  for (const auto& [name, address] : file_.addresses) share(name, make_buffer(file_.buffers.at(name), name));
  for (const auto& [name, spec] : file_.buffers) {
    if (!file_.addresses.contains(name)) share(name, make_buffer(spec, name));
  }
  for (const auto& [name, image] : file_.images) share(name, make_image(name, image));
  for (const auto& [name, sampler] : file_.samplers) {
    const SamplerObject object = make_sampler_object(sampler);
    share(name, {Argument::of_sampler(descriptor_buffer(device_, object, name))});
  }
}

void LaunchSet::restore(const SavedState& state) {
  const auto fill = [&](std::span<std::byte> memory, const std::string& name) {
    if (name.empty()) return;
    const std::vector<std::byte> bytes = read_npy(file_.resolve(name)).values.bytes;
    if (bytes.size() != memory.size())
      throw InputError(
          fmt::format("{} holds {} bytes, where there is room for {}", name, bytes.size(), memory.size()));
    std::ranges::copy(bytes, memory.begin());
  };
  device_.set_dispatch_count(state.launches);
  if (state.is_initialised) modules_.front()->take_init_kernels();
  fill(modules_.front()->image(), state.image);
  fill(device_.gds().contents.bytes, state.gds);
}

LaunchResult LaunchSet::unload() {
  LaunchResult all;
  for (size_t index = modules_.size(); index-- > 0 && !file_.state && all.status == Status::ok;) {
    const std::string printed = std::move(all.printed);
    all = emu::unload(*modules_[index]);
    all.printed.insert(0, printed);
  }
  return all;
}

void LaunchSet::share(const std::string& name, TypedArgument typed) {
  if (!shared_.emplace(name, std::move(typed)).second) {
    throw InputError(fmt::format("'{}' names more than one buffer, image or sampler", name));
  }
}

TypedArgument LaunchSet::make_buffer(const std::string& spec, const std::string& name) {
  const auto placed = file_.addresses.find(name);
  TypedArgument typed = make(spec, seed_for_name(name),
                             placed != file_.addresses.end() ? std::optional(placed->second) : std::nullopt);
  if (typed.argument.kind != Argument::Kind::buffer || !typed.argument.buffer) {
    throw InputError(fmt::format("'{}' needs a buffer, such as \"buf:f32:64\", not '{}'", name, spec));
  }
  device_.memory().rename(typed.argument.buffer->whole().address(), fmt::format("the buffer '{}'", name));
  return typed;
}

TypedArgument LaunchSet::make_image(const std::string& name, const ImageSpec& image) {
  const uint64_t bytes = image.layout.bytes();
  if (!image.layout.fits_device())
    throw InputError(fmt::format("the image '{}' is too large for its kind", name));
  const std::shared_ptr<Buffer> pixels =
      make_buffer(image.data.empty() ? fmt::format("buf:u8:{}", bytes) : image.data, name).argument.buffer;
  if (pixels->size() < bytes) {
    throw InputError(
        fmt::format("the image '{}' takes {} bytes, but its data has {}", name, bytes, pixels->size()));
  }
  const ImageObject object = make_image_object(image.layout, pixels->address(), device_.target());
  return {Argument::of_image(descriptor_buffer(device_, object, name), pixels),
          element_type_of(image.layout.format.type)};
}

TypedArgument LaunchSet::make(const std::string& spec, uint64_t seed, std::optional<uint64_t> address) {
  if (!spec.starts_with('@')) return make_argument(spec, device_, file_.resolve({}), seed, address);
  const size_t plus = std::min(spec.find('+'), spec.size());
  const auto found = shared_.find(spec.substr(1, plus - 1));
  if (found == shared_.end()) {
    throw InputError(fmt::format("'{}' names nothing under [buffers], [images] or [samplers]", spec));
  }
  if (plus == spec.size()) return found->second;

  const Argument& whole = found->second.argument;
  const std::vector<std::string_view> range = split(std::string_view(spec).substr(plus + 1), ':');
  if (whole.kind != Argument::Kind::buffer || range.size() > 2) {
    throw InputError(fmt::format("'{}' must be @BUFFER+OFFSET or @BUFFER+OFFSET:BYTES", spec));
  }
  const uint64_t offset = parse_unsigned(range.front());
  const uint64_t size = range.size() == 2 ? parse_unsigned(range.back())
                                          : whole.buffer->size() - std::min(offset, whole.buffer->size());
  return {Argument::of_buffer(std::make_shared<Buffer>(whole.buffer, offset, size)), found->second.type};
}

Launch& LaunchSet::prepare(size_t index) {
  const LaunchSpec& spec = file_.launches.at(index);
  const Module& module = *modules_.at(index);
  const isa::Kernel& kernel = module.program().kernel(spec.kernel);
  launch_.reset();
  arguments_.clear();
  std::vector<Argument> arguments;
  for (const std::string& text : spec.arguments) {
    arguments.push_back(arguments_.emplace_back(make(text, arguments.size())).argument);
    arguments.back().element_type = arguments_.back().type;
  }
  return launch_.emplace(module, kernel, shape_of(spec, kernel), std::move(arguments));
}

const TypedArgument* LaunchSet::find(const std::string& what) const {
  const std::string name = cut_view_type(what).first;
  for (size_t index = 0; index < arguments_.size(); ++index) {
    if (launch_->arguments()[index].name == name) return &arguments_[index];
  }
  if (const auto found = shared_.find(name); found != shared_.end()) return &found->second;
  const std::optional<size_t> number = argument_number(name);
  if (!number) return nullptr;
  if (*number < arguments_.size()) return &arguments_[*number];
  throw InputError(
      fmt::format("there is no {}: the launch has {} arguments, counted from 0", name, arguments_.size()));
}

bool LaunchSet::is_in_wave(const TypedArgument* typed) {
  return typed == nullptr || typed->argument.kind == Argument::Kind::local;
}

void LaunchSet::check_readable(const std::string& what) const {
  if (find(what) == nullptr) WaveValues(cut_view_type(what).first, *launch_);
}

std::optional<NamedValues> LaunchSet::read(const std::string& what, const LaunchResult& result) const {
  const auto [name, view_type] = cut_view_type(what);
  const TypedArgument* typed = find(what);
  NamedValues named{what};
  if (!is_in_wave(typed)) {
    const Argument& argument = typed->argument;
    const std::span<const std::byte> bytes =
        argument.buffer ? argument.buffer->bytes() : std::span<const std::byte>(argument.bytes);
    named.values = {typed->type, {bytes.begin(), bytes.end()}};
    named.is_single = argument.kind == Argument::Kind::value;
  } else if (result.first_wave) {
    const WaveValues source = typed != nullptr ? WaveValues(launch_->arguments()[typed - arguments_.data()])
                                               : WaveValues(name, *launch_);
    named.values = source.read(*result.first_wave);
    named.is_single = source.is_single();
  } else {
    return std::nullopt;
  }
  named.values.type = view_type.value_or(named.values.type);
  named.is_single &= named.values.size() == 1;
  return named;
}

}  // namespace gcn::emu
