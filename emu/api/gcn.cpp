#include "gcn/gcn.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "asm/assembler.hpp"
#include "emu/host/toolset.hpp"
#include "emu/launchfile/launch_set.hpp"
#include "isa/codec/target_id.hpp"
#include "isa/support/error.hpp"

// Each Impl declares its device first, so that the device is the last to go.
namespace gcn {

struct Buffer::Impl {
  std::shared_ptr<emu::Device> device;
  std::shared_ptr<emu::Buffer> buffer;
};

struct Program::Impl {
  std::shared_ptr<emu::Device> device;
  std::unique_ptr<emu::Module> module;
  std::string messages;
};

struct Run::Impl {
  Program program;
  host::Toolset toolset;
  std::optional<emu::Launch> launch;
  /// Null if the launch was refused.
  std::unique_ptr<emu::Execution> execution;
  std::optional<emu::LaunchResult> result;
};

namespace {

/// The library's own exceptions are not part of the interface.
template <class Action>
auto with_public_errors(Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw Error(error.what());
  }
}

std::optional<uint32_t> unless_zero(uint32_t value) {
  return value != 0 ? std::optional(value) : std::nullopt;
}

emu::LaunchShape checked_shape(const LaunchOptions& options, const isa::Kernel& kernel) {
  const auto fits = [](const std::vector<uint64_t>& sizes, uint64_t most) {
    return sizes.size() <= 3 &&
           std::all_of(sizes.begin(), sizes.end(), [&](uint64_t size) { return size <= most; });
  };
  if (!fits(options.global, UINT32_MAX) || !fits(options.local, UINT32_MAX) ||
      !fits(options.offset, UINT64_MAX)) {
    throw Error("a launch has up to three dimensions, of fewer than 2^32 work-items each");
  }
  return emu::shape_of(
      {.global = options.global, .local = options.local, .offset = options.offset, .lds = options.lds},
      kernel);
}

WaveState state_of(const emu::Wave& wave, std::span<const std::byte> lds, const emu::Launch& launch) {
  const emu::SourcePlace place = launch.locate({.pc = wave.pc});
  const bool ended = wave.status == emu::WaveStatus::ended;
  WaveState state{.pc = place.pc,
                  .line = ended ? 0 : place.line,
                  .instruction = ended ? "" : place.instruction,
                  .ended = ended,
                  .s = {wave.sgpr.begin(), wave.sgpr.begin() + launch.device().target().numbered_sgprs},
                  .v = {wave.vgpr.begin(), wave.vgpr.begin() + launch.dispatch().vgprs_per_wave()},
                  .a = {wave.vgpr.end() - launch.dispatch().agprs_per_wave(), wave.vgpr.end()},
                  .exec = wave.exec(),
                  .vcc = wave.vcc(),
                  .m0 = wave.m0(),
                  .scc = wave.scc,
                  .mode = wave.mode.bits,
                  .lds = std::vector<uint32_t>(lds.size() / sizeof(uint32_t))};
  std::copy(lds.begin(), lds.end(), std::as_writable_bytes(std::span(state.lds)).begin());
  return state;
}

Result public_result(const emu::LaunchResult& result) {
  std::vector<Result::Finding> findings;
  for (const emu::Finding& finding : result.findings) {
    findings.push_back(
        {std::string(name_of(finding.kind)), finding.severity == Severity::error, render(finding)});
  }
  emu::Report report;
  report.add(result);
  return {std::string(name_of(result.status)), findings, result.printed, result.statistics.wave_instructions,
          to_json(report)};
}

}  // namespace

struct Gpu::Impl {
  std::shared_ptr<emu::Device> device;
  std::weak_ptr<Run::Impl> last_run;
  isa::TargetFeatures features;

  /// The address space must not change under a launch.
  emu::Device& idle_device() const {
    const std::shared_ptr<Run::Impl> run = last_run.lock();
    if (run && !run->result) throw Error("this Gpu has a run that is not finished");
    return *device;
  }

  const emu::Module& own_module(const Program::Impl& program) const {
    if (&program.module->device() != &idle_device()) throw Error("the program belongs to another Gpu");
    return *program.module;
  }

  Program load(std::shared_ptr<const emu::Program> code) const {
    Program program;
    program.impl_ = std::make_shared<Program::Impl>(
        Program::Impl{device, std::make_unique<emu::Module>(idle_device(), std::move(code))});
    return program;
  }

  Program build(std::string_view source, const std::string& name, emu::BuildOptions options) const {
    options.target = &device->target();
    options.features = features;
    emu::BuildResult built = emu::build_source(source, name, options);
    if (!built.program) throw Error(built.messages);
    Program program = load(std::move(built.program));
    program.impl_->messages = std::move(built.messages);
    return program;
  }

  emu::Argument convert(const Argument& argument) const {
    if (argument.local_) return emu::Argument::of_local(argument.local_->bytes);
    if (!argument.buffer_) return emu::Argument::of_value(argument.bytes_, argument.alignment_);
    if (argument.buffer_->impl_->device != device) throw Error("a buffer belongs to another Gpu");
    return emu::Argument::of_buffer(argument.buffer_->impl_->buffer);
  }
};

std::vector<uint8_t> encode(std::string_view assembly, std::string_view target) {
  return with_public_errors([&] {
    const isa::TargetId id = isa::TargetId::parse(target);
    as::Assembly result =
        as::assemble(assembly, "<assembly>",
                     {.target = id.target, .features = id.features, .format = as::OutputFormat::raw});
    if (!result.succeeded()) throw Error(render(result.diagnostics));
    return std::move(result.bytes);
  });
}

Argument::Argument(const void* value, size_t size, uint32_t alignment)
    : bytes_(static_cast<const std::byte*>(value), static_cast<const std::byte*>(value) + size),
      alignment_(std::max(alignment, 1U)) {}

size_t Buffer::size() const { return impl_->buffer->size(); }
uint64_t Buffer::address() const { return impl_->buffer->address(); }

void Buffer::read(void* to, size_t bytes, size_t offset) const {
  const auto part = with_public_errors([&] { return impl_->buffer->part(offset, bytes); });
  std::copy(part.begin(), part.end(), static_cast<std::byte*>(to));
}

void Buffer::write(const void* from, size_t bytes, size_t offset) {
  with_public_errors([&] { impl_->buffer->write(offset, {static_cast<const std::byte*>(from), bytes}); });
}

std::vector<std::string> Program::kernels() const {
  std::vector<std::string> names;
  for (const isa::Kernel* kernel : impl_->module->program().kernels()) names.push_back(kernel->name);
  return names;
}

const std::vector<uint8_t>& Program::code_object() const {
  return impl_->module->program().object().elf().bytes;
}

const std::string& Program::messages() const { return impl_->messages; }

bool Run::step(uint64_t count) {
  if (impl_->result) return false;
  const uint64_t done = impl_->execution->statistics().wave_instructions;
  if (impl_->execution->run_until(done + std::min(count, UINT64_MAX - done)) == emu::Outcome::paused)
    return true;
  impl_->result = impl_->launch->finish(*impl_->execution);
  return false;
}

bool Run::advance(uint64_t count) {
  if (impl_->result) return false;
  if (impl_->execution->run(count) == emu::Outcome::paused) return true;
  impl_->result = impl_->launch->finish(*impl_->execution);
  return false;
}

Result Run::finish() {
  while (advance(UINT64_MAX)) continue;
  return public_result(*impl_->result);
}

WaveState Run::wave(uint64_t workgroup, uint32_t index) const {
  emu::Execution* execution = impl_->execution.get();
  if (execution == nullptr) throw Error(impl_->result->findings.back().message);
  const emu::Workgroup* group = execution->workgroup(workgroup);
  if (group != nullptr && index < group->waves.size()) {
    const auto [base, size] = group->residency.lds;
    const std::span<const std::byte> pool = execution->lds_pool(group->residency.compute_unit);
    return state_of(group->waves[index], pool.subspan(base, size), *impl_->launch);
  }
  if (const auto& first = execution->first_wave(); first && workgroup == 0 && index == 0) {
    return state_of(first->wave, first->lds, *impl_->launch);
  }
  throw Error(fmt::format("wave {} of workgroup {} is not on a compute unit", index, workgroup));
}

Gpu::Gpu(std::string_view target, const GpuOptions& options) : impl_(std::make_shared<Impl>()) {
  const emu::DeviceSettings settings{unless_zero(options.compute_units), unless_zero(options.max_group_lds),
                                     options.threads, options.seed, options.max_steps};
  with_public_errors([&] {
    const isa::TargetId id = isa::TargetId::parse(target);
    impl_->features = id.features;
    impl_->device = std::make_shared<emu::Device>(*id.target, settings);
  });
}

Buffer Gpu::allocate(size_t bytes) {
  Buffer buffer;
  buffer.impl_ = std::make_shared<Buffer::Impl>(Buffer::Impl{impl_->device, with_public_errors([&] {
                                                               return std::make_shared<emu::Buffer>(
                                                                   impl_->idle_device(), bytes, "a buffer");
                                                             })});
  return buffer;
}

Program Gpu::assemble(std::string_view assembly, const AssemblyOptions& options) {
  return with_public_errors([&] {
    return impl_->build(
        assembly, "<assembly>",
        {.definitions = options.definitions, .include_directories = options.include_directories});
  });
}

Program Gpu::compile(std::string_view opencl_c, const std::string& options) {
  return with_public_errors([&] { return impl_->build(opencl_c, "source.cl", {.cl_options = options}); });
}

Program Gpu::load(std::vector<uint8_t> code_object) {
  return with_public_errors(
      [&] { return impl_->load(std::make_shared<emu::Program>(std::move(code_object), "<code object>")); });
}

Result Gpu::unload(const Program& program) {
  return public_result(emu::unload(impl_->own_module(*program.impl_)));
}

Run Gpu::launch(const Program& program, const std::vector<Argument>& arguments,
                const LaunchOptions& options) {
  const emu::Module& module = impl_->own_module(*program.impl_);
  std::vector<emu::Argument> converted;
  for (const Argument& argument : arguments) converted.push_back(impl_->convert(argument));

  const auto state = std::make_shared<Run::Impl>();
  state->program = program;
  with_public_errors([&] {
    const isa::Kernel& kernel = module.program().kernel(options.kernel);
    state->launch.emplace(module, kernel, checked_shape(options, kernel), std::move(converted));
  });
  if (options.check) state->toolset = host::Toolset(check::CheckOptions());
  state->result = state->launch->admit();
  if (!state->result) state->execution = state->launch->start(state->toolset.tools());
  impl_->last_run = state;
  Run run;
  run.impl_ = state;
  return run;
}

}  // namespace gcn
