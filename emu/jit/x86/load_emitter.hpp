// The x86 code of the loads that compiled code makes itself. Each checks its bounds first.
#pragma once

#include "emu/jit/frontend/fused_load.hpp"
#include "emu/jit/x86/constant_pool.hpp"
#include "emu/jit/x86/scalar_cache.hpp"

namespace gcn::emu::jit {

/// Goes to `bail_out`, with nothing changed, unless the load is aligned and inside one buffer.
/// `recent` is the number of its RecentBuffer. Without one, it looks its buffer up each time.
void emit_scalar_load(x86::Assembler& assembler, ConstantPool& constants, ScalarCache& cache,
                      const AccessPlan& plan, std::optional<size_t> recent, const asmjit::Label& bail_out);

/// Goes to `bail_out` if the helper of the plan does.
void emit_helper_call(x86::Assembler& assembler, const AccessPlan& plan, const asmjit::Label& bail_out);

/// Must come before a loop whose loads M0 limits.
void emit_lds_limit(x86::Assembler& assembler);

/// The registers of a node of the form `window_load`.
struct WindowOperands {
  x86::Vec result;
  x86::Vec base;
  x86::Vec index;
  x86::Vec spare;
  bool all_lanes;
};

/// Goes to `general_body` unless the lanes that the window holds are in bounds.
void emit_window_load(x86::Assembler& assembler, ConstantPool& constants, const FusedLoad::Dword& dword,
                      const WindowOperands& operands, const asmjit::Label& general_body);

/// The routine that a loop calls, with a FusedLoad::Dword in rax. It keeps all that the loop holds.
void emit_call_of_interpreter(x86::Assembler& assembler, HostVectors host);

}  // namespace gcn::emu::jit
