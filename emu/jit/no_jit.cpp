// For hosts other than x86-64, which only interpret.

#include "emu/jit/jit.hpp"

namespace gcn::emu::jit {

std::unique_ptr<Jit> make_jit(const StepSettings& /*settings*/, GuestCode& /*code*/,
                              const Surroundings& /*surroundings*/) {
  return nullptr;
}

}  // namespace gcn::emu::jit
