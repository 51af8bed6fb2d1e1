// For hosts other than x86-64, which only interpret.

#include "emu/jit/jit.hpp"
#include "emu/jit/transfer.hpp"

namespace gcn::emu::jit {

std::unique_ptr<Jit> make_jit(const StepSettings& /*settings*/, GuestCode& /*code*/,
                              const Surroundings& /*surroundings*/) {
  return nullptr;
}

std::optional<Transfer> plan_transfer(const isa::Instruction& /*instruction*/,
                                      const StepSettings& /*settings*/) {
  return std::nullopt;
}

}  // namespace gcn::emu::jit
