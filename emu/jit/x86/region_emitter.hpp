// Emits a region, stage by stage.
#pragma once

#include "emu/jit/back_end.hpp"
#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

struct EmitSetting {
  HostVectors host;
  Tables& tables;
  /// See emit_loop.
  size_t& unrolling_left;
};

void emit_region(x86::Assembler& assembler, const Region& region, const Schedule& schedule,
                 const Wiring& wiring, const EmitSetting& setting);

}  // namespace gcn::emu::jit
