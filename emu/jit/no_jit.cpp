// For hosts that have no compiler.
#include "emu/jit/jit.hpp"

namespace gcn::emu::jit {

void make_tables() {}

std::unique_ptr<Jit> make_jit(const StepSettings& /*settings*/, GuestCode& /*code*/,
                              Surroundings& /*surroundings*/, uint32_t /*compile_after*/) {
  return nullptr;
}

}  // namespace gcn::emu::jit
