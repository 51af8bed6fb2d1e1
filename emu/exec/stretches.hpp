// Lets a watched launch run arithmetic at full speed: see Observer::waives.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "emu/exec/predecoder.hpp"
#include "emu/jit/jit.hpp"

namespace gcn::emu {

/// The waivable instructions from some site on, up to the first that is not.
struct Stretch {
  std::vector<const Site*> sites;
  /// One more than there are sites: the last is what follows.
  std::vector<Predecoded*> entries;
  /// Likewise. Code is compiled from the first, and from behind each instruction that cannot be.
  std::vector<jit::EntryPoint*> points;
};

/// It has a compiler of its own, to which all other code looks illegal. So compiled code stops where a
/// stretch does, with every register up to date.
class Stretches final : jit::GuestCode {
 public:
  Stretches(const StepSettings& settings, Predecoder& predecoder, Surroundings& surroundings,
            uint32_t compile_after)
      : settings_(settings),
        predecoder_(predecoder),
        surroundings_(surroundings),
        compile_after_(compile_after) {}

  /// `first` must be waivable.
  const Stretch& from(Predecoded& first) {
    const size_t number = first.site.number;
    return number < by_site_.size() && by_site_[number] ? *by_site_[number] : gather(first);
  }

  /// The wave must be at its start, with neither VSKIP nor indexing on.
  void run(const Stretch& stretch, Wave& wave);

 private:
  const isa::Instruction* instruction_at(uint64_t pc) override;
  jit::EntryPoint& entry_point(uint64_t pc) override;
  const Stretch& gather(Predecoded& first);
  bool compile_if_hot(jit::EntryPoint& point, Mode mode);

  const StepSettings& settings_;
  Predecoder& predecoder_;
  Surroundings& surroundings_;
  uint32_t compile_after_;
  std::unique_ptr<jit::Jit> jit_;
  std::vector<std::unique_ptr<Stretch>> by_site_;
  std::unordered_map<uint64_t, jit::EntryPoint> points_;
};

}  // namespace gcn::emu
