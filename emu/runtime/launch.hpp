#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emu/exec/dispatch.hpp"
#include "emu/report/finding.hpp"
#include "emu/report/report.hpp"
#include "emu/runtime/argument.hpp"
#include "emu/runtime/forbidden_range.hpp"
#include "emu/runtime/module.hpp"
#include "emu/runtime/parameters.hpp"
#include "emu/runtime/printf.hpp"
#include "emu/runtime/services/hostcalls.hpp"
#include "emu/runtime/store_log.hpp"
#include "emu/runtime/tool.hpp"

namespace gcn::emu {

/// Per work-item, for a kernel whose depth of calls is not known. LLVM assumes the same.
inline constexpr uint32_t kDynamicStackBytes = 16 * 1024;

struct AbiAddresses;

/// In work-items.
struct LaunchShape {
  uint32_t dimensions = 1;
  Dim3 global{kWaveSize, 1, 1};
  Dim3 local{kWaveSize, 1, 1};
  std::array<uint64_t, 3> offset{};
  /// On top of the kernel's own LDS, and before that of `local` arguments.
  uint32_t dynamic_lds = 0;
  /// Its workgroups may wait for each other, with a grid sync. It is refused unless all are resident at once.
  bool is_cooperative = false;

  /// Whether every workgroup is whole.
  bool is_uniform() const {
    return global[0] % local[0] == 0 && global[1] % local[1] == 0 && global[2] % local[2] == 0;
  }
};

/// The source line and the text of the instruction at a guest address, in no wave.
SourcePlace locate_instruction(const Module& module, uint64_t pc);

/// One kernel with its arguments, set up as the AMDHSA runtime would. Until it is admitted, it takes nothing
/// from the device.
class Launch {
 public:
  /// `kernel` is from the module's program. Throws InputError if the arguments do not suit it.
  /// Buffers take their argument's label as their name in messages.
  Launch(const Module& module, const isa::Kernel& kernel, const LaunchShape& shape,
         std::vector<Argument> arguments);

  /// Why it can never run. `run` then gives that as its finding, and calls no tool.
  const std::optional<std::string>& refusal() const { return refusal_; }

  /// Promises that nothing will read `first_wave` in the result, which may then be missing. That makes the
  /// kernel faster.
  void forgo_first_wave() { dispatch_.registers_are_shown = false; }
  /// Whether one of its tools may change what it does.
  bool may_be_steered() const;

  /// See Dispatch. Before the launch starts.
  void expect_changes_from_outside(std::function<bool(uint64_t address)> may_change) {
    dispatch_.may_change_from_outside = std::move(may_change);
  }

  /// See Dispatch::may_run_unbroken. Before the launch starts; `run` does it by itself.
  /// `is_shared` tells the global addresses that the host may use meanwhile, and may be empty.
  void allow_unbroken_run(std::function<bool(uint64_t address)> is_shared = {}) {
    dispatch_.may_run_unbroken = true;
    is_shared_with_host_ = std::move(is_shared);
  }
  bool is_shared_with_host(uint64_t address) const {
    return is_shared_with_host_ && is_shared_with_host_(address);
  }

  /// Call it once.
  LaunchResult run(std::span<Tool* const> tools = {});

  /// The three steps of `run`, for who drives the execution alone. `admit` runs the module's init kernels, if
  /// they are due. It gives a result if the launch goes no further: it is refused, or one of those faulted.
  std::optional<LaunchResult> admit();
  std::unique_ptr<Execution> start(std::span<Tool* const> tools = {});
  LaunchResult finish(Execution& execution);

  // From `start` to `finish` the module and the kernel may be those of the marked twin: see rehearsal.cpp.

  /// Whether a tool waits for the real code's run, for which nothing else may use the device meanwhile.
  bool must_run_alone() const { return rehearsal_ && !rehearsal_->later_tools.empty(); }
  /// Another command has run since `start`. It may have seen the twin's stores, so those must stand.
  void note_interleaving() {
    if (rehearsal_) rehearsal_->is_final = true;
  }
  /// For the tool that needs the twin, which must show it every store. Null if none is to be undone.
  StoreLog* store_log() const {
    return rehearsal_ && !rehearsal_->is_final ? rehearsal_->stores.get() : nullptr;
  }

  Device& device() const { return module_->device(); }
  const Module& module() const { return *module_; }
  const Program& program() const { return module_->program(); }
  const isa::Kernel& kernel() const { return *kernel_; }
  /// Demangled, for messages.
  std::string kernel_name() const;
  const LaunchShape& shape() const { return shape_; }
  const Dispatch& dispatch() const { return dispatch_; }
  const std::vector<PlacedArgument>& arguments() const { return arguments_; }
  /// The first of them that points into the region by its value, or null. Such a region keeps its own name.
  const PlacedArgument* bare_pointer_into(const Region& region) const;
  void forbid(ForbiddenRange range) { forbidden_ranges_.push_back(std::move(range)); }
  const std::vector<ForbiddenRange>& forbidden_ranges() const { return forbidden_ranges_; }
  /// These two are for a launch that has started.
  uint64_t kernarg_address() const { return kernarg_->address(); }
  /// So far.
  Printed printed() const;
  /// Null if the kernel cannot call the host.
  Hostcalls* hostcalls() const { return hostcalls_.get(); }
  bool is_in_hostcall_buffer(uint64_t address) const {
    return hostcalls_ && address - hostcalls_->buffer().address() < hostcalls_->buffer().size();
  }

  /// All that is known to be in the window, by offset: the kernel's variables and `local` arguments.
  std::vector<LocalVariable> lds_variables() const;
  std::array<uint64_t, 3> global_id(const Dim3& workgroup, uint32_t wave, unsigned lane) const;
  SourcePlace locate(const Place& place, std::string role = {}) const;
  Finding to_finding(const Fault& fault) const;

  /// Tells every tool of a finding as it happens, so that a debugger can stop there. It does not
  /// record the finding: Tool::end does.
  void announce(const Finding& finding) const;

 private:
  /// What is put aside while the twin runs.
  struct Rehearsal {
    const Module& module;
    const isa::Kernel& kernel;
    bool is_final;
    /// Null if it was final from its start.
    std::unique_ptr<StoreLog> stores;
    Gds::Contents gds;
    bool registers_are_shown;
    std::vector<Tool*> later_tools;
  };

  void use_code(const Module& module, const isa::Kernel& kernel);
  std::unique_ptr<Execution> begin_execution();
  LaunchResult conclude(Execution& execution);
  void begin_rehearsal();
  LaunchResult end_rehearsal(LaunchResult rehearsed);
  void write_segments(uint32_t explicit_bytes);
  void offer_services(AbiAddresses& addresses);
  /// Null unless that is what the fault is.
  const FailedAssertion* assertion_behind(const Fault& fault) const;
  void record(LaunchResult& result, Finding finding) const;

  const Module* module_;
  const isa::Kernel* kernel_;
  LaunchShape shape_;
  std::vector<PlacedArgument> arguments_;
  Dispatch dispatch_;
  std::optional<std::string> refusal_;
  uint32_t explicit_kernarg_bytes_ = 0;
  std::vector<ForbiddenRange> forbidden_ranges_;
  std::function<bool(uint64_t address)> is_shared_with_host_;
  /// By the init kernels that ran for this launch.
  std::string printed_before_;
  std::unique_ptr<Buffer> kernarg_;
  std::unique_ptr<Buffer> packet_;
  std::unique_ptr<Buffer> queue_;
  std::optional<PrintfBuffer> printf_buffer_;
  std::unique_ptr<Hostcalls> hostcalls_;
  std::unique_ptr<Buffer> grid_sync_;
  std::vector<Tool*> tools_;
  std::unique_ptr<Rehearsal> rehearsal_;
  std::chrono::steady_clock::time_point started_;
};

/// Runs the module's fini kernels, up to the first that faults. Call it after the module's last launch.
LaunchResult unload(const Module& module);

}  // namespace gcn::emu
