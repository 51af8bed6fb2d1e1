// Lets a watched launch run at nearly full speed where its observer can vouch for it: see Observer::waives.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "emu/exec/predecoder.hpp"
#include "emu/jit/jit.hpp"
#include "emu/jit/transfer.hpp"

namespace gcn::emu {

/// In this order, and each optional: a memory instruction, a body of arithmetic, and a tail that begins
/// with a write of EXEC or is a branch.
struct Stretch {
  std::vector<const Site*> sites;
  std::vector<Predecoded*> entries;
  /// For the body. Code is compiled from its start, and from behind each instruction that cannot be.
  std::vector<jit::EntryPoint*> points;
  uint32_t body_begin = 0;
  uint32_t tail_begin = 0;
  std::optional<jit::Transfer> transfer;
};

/// It has a compiler of its own, to which all but arithmetic looks illegal. So compiled code stops where a
/// body does, with every register up to date.
class Stretches final : jit::GuestCode {
 public:
  Stretches(const StepSettings& settings, Predecoder& predecoder, Surroundings& surroundings,
            uint32_t compile_after)
      : settings_(settings),
        predecoder_(predecoder),
        surroundings_(surroundings),
        compile_after_(compile_after) {}

  /// `first` must have a role.
  const Stretch& from(Predecoded& first) {
    const size_t number = first.site.number;
    return number < by_site_.size() && by_site_[number] ? *by_site_[number] : gather(first);
  }

  /// All but the tail. The wave must be at its start, with neither VSKIP nor indexing on.
  void run(const Stretch& stretch, Wave& wave);

  /// Call after `run`, before anything else computes with floats on this thread.
  void restore_float_mode() {
    if (std::exchange(ran_compiled_, false)) jit_->restore_float_mode();
  }

 private:
  const isa::Instruction* instruction_at(uint64_t pc) override;
  jit::EntryPoint& entry_point(uint64_t pc) override;
  const Stretch& gather(Predecoded& first);
  bool compile_if_hot(jit::EntryPoint& point, Mode mode);

  const StepSettings& settings_;
  Predecoder& predecoder_;
  Surroundings& surroundings_;
  uint32_t compile_after_;
  bool ran_compiled_ = false;
  std::unique_ptr<jit::Jit> jit_;
  std::vector<std::unique_ptr<Stretch>> by_site_;
  std::unordered_map<uint64_t, jit::EntryPoint> points_;
};

}  // namespace gcn::emu
