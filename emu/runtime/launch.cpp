#include "emu/runtime/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "emu/runtime/fault_source.hpp"
#include "emu/runtime/hsa_abi.hpp"
#include "emu/runtime/refusal.hpp"
#include "emu/runtime/twin_code.hpp"
#include "isa/object/symbol_name.hpp"
#include "isa/support/log.hpp"

namespace gcn::emu {
namespace {

FindingKind finding_kind_of(FaultKind kind) {
  switch (kind) {
    case FaultKind::global_out_of_range: return FindingKind::global_out_of_range;
    case FaultKind::use_after_free: return FindingKind::use_after_free;
    case FaultKind::deadlock: return FindingKind::deadlock;
    case FaultKind::stack_overflow: return FindingKind::private_out_of_range;
    case FaultKind::trap: return FindingKind::trap;
    case FaultKind::step_limit: return FindingKind::step_limit;
    default: return FindingKind::illegal_instruction;
  }
}

void describe_kernel(Dispatch& dispatch, const Module& module, const isa::Kernel& kernel) {
  const isa::KernelDescriptor& descriptor = kernel.descriptor;
  dispatch.entry = module.to_guest(first_instruction_of(kernel, module.program().object().target()));
  if (module.program().is_snippet()) dispatch.end_of_code = module.to_guest(module.program().snippet_end());
  dispatch.ecc_is_off = module.program().object().target_id().features.sram_ecc == isa::FeatureSetting::off;
  dispatch.code_cache = module.code_cache();
  dispatch.vgprs = descriptor.vgpr_count(module.program().object().target());
  dispatch.sgprs = descriptor.sgpr_count();
  dispatch.accum_offset = descriptor.accum_offset();
  dispatch.dynamic_stack = descriptor.get(isa::kd::kUsesDynamicStack) != 0 ||
                           (kernel.metadata && kernel.metadata->uses_dynamic_stack);
  dispatch.private_bytes_per_item =
      descriptor.get(isa::kd::kPrivateSegmentFixedSize) + (dispatch.dynamic_stack ? kDynamicStackBytes : 0);
}

std::unique_ptr<Buffer> host_written_buffer(Device& device, size_t size, std::string name,
                                            Permission permission) {
  auto buffer = std::make_unique<Buffer>(device, size, std::move(name), permission, Arena::runtime);
  buffer->mark_initialised(0, size);
  return buffer;
}

/// As the loader does: with one work-item, and no tool.
LaunchResult run_for_loader(const Module& module, const std::vector<const isa::Kernel*>& kernels) {
  LaunchResult all;
  for (const isa::Kernel* kernel : kernels) {
    Launch launch(module, *kernel, {.global = {1, 1, 1}, .local = {1, 1, 1}}, {});
    if (launch.refusal()) return launch.run();
    const std::unique_ptr<Execution> execution = launch.start();
    execution->run();
    LaunchResult result = launch.finish(*execution);
    all = {.status = result.status,
           .findings = std::move(result.findings),
           .printed = all.printed + result.printed};
    if (all.status != Status::ok) break;
  }
  return all;
}

}  // namespace

LaunchResult unload(const Module& module) { return run_for_loader(module, module.take_fini_kernels()); }

Launch::Launch(const Module& module, const isa::Kernel& kernel, const LaunchShape& shape,
               std::vector<Argument> arguments)
    : module_(&module), kernel_(&kernel), shape_(shape), dispatch_(device().blank_dispatch()) {
  for (Argument& argument : arguments) arguments_.push_back({std::move(argument)});
  dispatch_.grid = shape.global;
  dispatch_.group = shape.local;
  use_code(module, kernel);
}

void Launch::use_code(const Module& module, const isa::Kernel& kernel) {
  module_ = &module;
  kernel_ = &kernel;
  std::vector<Argument> arguments;
  for (const PlacedArgument& placed : arguments_) arguments.push_back(placed.argument);
  Placement placement = place_arguments(program(), kernel, std::move(arguments), shape_.dynamic_lds);
  arguments_ = std::move(placement.arguments);
  describe_kernel(dispatch_, module, kernel);
  dispatch_.lds_bytes = static_cast<uint32_t>(placement.lds_bytes);
  refusal_ = why_refused(*this, placement.lds_bytes);
  explicit_kernarg_bytes_ = placement.kernarg_bytes;
}

bool Launch::may_be_steered() const {
  return std::ranges::any_of(tools_,
                             [](const Tool* tool) { return tool->needs() == Tool::Needs::twin_alone; });
}

std::string Launch::kernel_name() const { return isa::demangled(kernel_->name); }

void Launch::write_segments(uint32_t explicit_bytes) {
  kernarg_ = host_written_buffer(device(), kernarg_segment_size(*kernel_, explicit_bytes),
                                 "the kernel's arguments", Permission::read_only);
  packet_ = host_written_buffer(device(), kDispatchPacketBytes, "the dispatch packet", Permission::read_only);
  queue_ = host_written_buffer(device(), kQueueBytes, "the queue", Permission::read_only);
  AbiAddresses addresses{kernarg_->address(), packet_->address(), queue_->address()};
  if (!program().object().printf_formats().empty()) {
    printf_buffer_.emplace(*module_);
    if (!printf_buffer_->names_workgroups()) dispatch_.threads = 1;
    addresses.printf_buffer = printf_buffer_->address();
  }
  offer_services(addresses);
  write_kernarg_segment(*this, explicit_bytes, addresses, kernarg_->bytes());
  write_dispatch_packet(*this, addresses, packet_->bytes());
  write_queue(device().target(), queue_->bytes());
  dispatch_.registers = initial_registers(*this, addresses, kernarg_->bytes());
}

void Launch::offer_services(AbiAddresses& addresses) {
  if (shape_.is_cooperative) {
    grid_sync_ = host_written_buffer(device(), kGridSyncBytes, "the grid's barrier", Permission::read_write);
    prepare_grid_sync(dispatch_, grid_sync_->bytes(), device().gds());
    addresses.grid_sync = grid_sync_->address();
  }
  const HostUse use = module_->host_use_of(*kernel_);
  if (use == HostUse::never) return;
  // Only one thread makes the calls in the same order in every run.
  if (use == HostUse::freely) {
    dispatch_.threads = 1;
    log_info("'{}' can print or allocate, and so runs on one thread", kernel_name());
  }
  hostcalls_ = std::make_unique<Hostcalls>(device(), dispatch_);
  dispatch_.host = hostcalls_.get();
  addresses.hostcall_buffer = hostcalls_->buffer().address();
  if (asks_for_hidden(*kernel_, kHiddenHeap)) addresses.heap = device().heap().root().address();
}

Printed Launch::printed() const {
  Printed all = printf_buffer_ ? printf_buffer_->read() : Printed{};
  if (!hostcalls_) return all;
  all.text += hostcalls_->printed().text;
  all.errors += hostcalls_->printed().errors;
  return all;
}

const FailedAssertion* Launch::assertion_behind(const Fault& fault) const {
  if (!hostcalls_ || fault.kind != FaultKind::trap) return nullptr;
  return hostcalls_->assertion_of(fault.places.front().workgroup, fault.places.front().wave);
}

std::optional<LaunchResult> Launch::admit() {
  if (refusal_) {
    device().count_dispatch();
    LaunchResult result{.status = Status::refused};
    const std::string what = kernel_->name.empty() ? "the launch" : "the launch of " + kernel_name();
    record(result, {.kind = FindingKind::launch_refused,
                    .message = fmt::format("{} is refused: {}", what, *refusal_),
                    .is_fatal = true});
    return result;
  }
  LaunchResult initialised = run_for_loader(*module_, module_->take_init_kernels());
  if (initialised.status != Status::ok) return initialised;
  printed_before_ = std::move(initialised.printed);
  return std::nullopt;
}

LaunchResult Launch::run(std::span<Tool* const> tools) {
  if (std::optional<LaunchResult> result = admit()) return std::move(*result);
  allow_unbroken_run();
  const std::unique_ptr<Execution> execution = start(tools);
  const auto drives = [&](Tool* tool) { return tool->drive(*this, *execution); };
  if (std::none_of(tools_.begin(), tools_.end(), drives)) execution->run();
  return finish(*execution);
}

std::unique_ptr<Execution> Launch::start(std::span<Tool* const> tools) {
  log_info("launch of '{}' from {}: {} work-items in workgroups of {}, with {} bytes of LDS", kernel_name(),
           program().name(), fmt::join(shape_.global, " x "), fmt::join(shape_.local, " x "),
           dispatch_.lds_bytes);
  dispatch_.seed = device().count_dispatch();
  tools_.assign(tools.begin(), tools.end());
  begin_rehearsal();
  return begin_execution();
}

std::unique_ptr<Execution> Launch::begin_execution() {
  write_segments(explicit_kernarg_bytes_);
  // Backwards, so that a buffer that is passed twice takes its first name.
  for (const auto& placed : std::views::reverse(arguments_)) {
    const Buffer* buffer = placed.argument.buffer.get();
    if (buffer == nullptr) continue;
    const bool is_whole = buffer->size() == buffer->whole().size();
    device().memory().rename(buffer->whole().address(),
                             (is_whole ? "" : "the allocation of ") + placed.label);
  }
  started_ = std::chrono::steady_clock::now();
  std::vector<Observer*> observers;
  for (Tool* tool : tools_) {
    if (Observer* observer = tool->begin(*this)) observers.push_back(observer);
  }
  dispatch_.registers_are_shown |= std::ranges::any_of(observers, &Observer::shows_registers);
  return std::make_unique<Execution>(dispatch_, device().memory(), device().gds(), std::move(observers));
}

LaunchResult Launch::finish(Execution& execution) {
  LaunchResult result = conclude(execution);
  return rehearsal_ ? end_rehearsal(std::move(result)) : result;
}

LaunchResult Launch::conclude(Execution& execution) {
  LaunchResult result{
      .abandoned = !execution.fault() && execution.groups_finished() != dispatch_.total_groups(),
      .statistics = execution.statistics(),
      .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count(),
      .first_wave = execution.first_wave()};
  for (Tool* tool : tools_) {
    for (Finding& finding : tool->end(*this, execution)) {
      if (finding.severity == Severity::error) result.status = Status::findings;
      record(result, std::move(finding));
    }
  }
  if (execution.fault()) {
    result.status = Status::fault;
    const Fault& fault = *execution.fault();
    Finding finding = to_finding(fault);
    const Workgroup* group = fault.places.size() == 1
                                 ? execution.workgroup(dispatch_.group_number(fault.places[0].workgroup))
                                 : nullptr;
    if (group != nullptr && assertion_behind(fault) == nullptr)
      blame_caller(finding.places[0], group->waves[fault.places[0].wave], *module_);
    record(result, std::move(finding));
  }
  Printed output = printed();
  result.printed = std::move(output.text);
  result.printed_errors = std::move(output.errors);
  if (const FailedAssertion* assertion = execution.fault() ? assertion_behind(*execution.fault()) : nullptr)
    result.printed_errors += assertion->text;
  if (hostcalls_) device().heap().end_launch();
  if (output.overflowed) {
    result.status = Status::fault;
    record(result, {.kind = FindingKind::global_out_of_range,
                    .message = fmt::format("printf has filled its buffer of {} GiB, and later output is lost",
                                           kPrintfBufferBytes >> 30)});
  }
  result.printed.insert(0, printed_before_);
  if (execution.team_size() > 1)
    log_info("'{}' was watched on {} threads", kernel_name(), execution.team_size());
  log_info("'{}' ended as {} after {} wave instructions, in {:.6f} s", kernel_name(), name_of(result.status),
           result.statistics.wave_instructions, result.seconds);
  return result;
}

void Launch::record(LaunchResult& result, Finding finding) const {
  finding.program = program().name();
  finding.kernel = kernel_name();
  if (!finding.places.empty())
    finding.message =
        program().object().register_names().at(finding.places.front().pc).apply_to(finding.message);
  result.findings.push_back(std::move(finding));
}

const PlacedArgument* Launch::bare_pointer_into(const Region& region) const {
  const auto found = std::ranges::find_if(
      arguments_, [&](const PlacedArgument& placed) { return region.holds(placed.bare_pointer, 1); });
  return found != arguments_.end() ? &*found : nullptr;
}

std::vector<LocalVariable> Launch::lds_variables() const {
  std::vector<LocalVariable> variables = program().locals_of(*kernel_);
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const PlacedArgument& placed = arguments_[index];
    if (placed.argument.kind != Argument::Kind::local) continue;
    variables.push_back({kernel_->name, placed.name.empty() ? fmt::format("arg{}", index) : placed.name,
                         placed.lds_offset, static_cast<uint32_t>(placed.argument.local_bytes)});
  }
  return variables;
}

std::array<uint64_t, 3> Launch::global_id(const Dim3& workgroup, uint32_t wave, unsigned lane) const {
  const Dim3 local = dispatch_.local_id(workgroup, wave, lane);
  std::array<uint64_t, 3> id = shape_.offset;
  for (size_t d = 0; d < id.size(); ++d) id[d] += uint64_t{workgroup[d]} * shape_.local[d] + local[d];
  return id;
}

SourcePlace locate_instruction(const Module& module, uint64_t pc) {
  const Program& program = module.program();
  const uint64_t shown = instruction_meant_at(module, pc);
  SourcePlace located{.file = program.name(),
                      .pc = module.holds(shown) ? module.to_object(shown) : shown,
                      .instruction = module.disassemble(shown),
                      .is_in_wave = false};

  if (const isa::LineRow* row = module.line_at(pc)) {
    located.file = program.openable_path(row->file);
    located.line = row->line;
    located.column = row->column;
    located.source_text = program.source_line(*row);
  }
  return located;
}

SourcePlace Launch::locate(const Place& place, std::string role) const {
  SourcePlace located = locate_instruction(*module_, place.pc);
  located.is_in_wave = true;
  located.workgroup = place.workgroup;
  located.wave = place.wave;
  located.lanes = place.lanes;
  located.role = std::move(role);
  if (place.lanes != 0)
    located.work_item = global_id(place.workgroup, place.wave, std::countr_zero(place.lanes));
  return located;
}

Finding Launch::to_finding(const Fault& fault) const {
  Finding finding{.kind = finding_kind_of(fault.kind),
                  .message = fault.message,
                  .program = program().name(),
                  .kernel = kernel_name(),
                  .is_fatal = true};
  for (size_t index = 0; index < fault.places.size(); ++index)
    finding.places.push_back(
        locate(fault.places[index], index < fault.roles.size() ? fault.roles[index] : ""));
  if (const FailedAssertion* assertion = assertion_behind(fault))
    blame_assertion(finding, *assertion, program());
  return finding;
}

void Launch::announce(const Finding& finding) const {
  for (Tool* tool : tools_) tool->on_finding(finding);
}

}  // namespace gcn::emu
