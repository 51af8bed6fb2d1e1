// Works out what a wave will do for as long as no other changes memory, by running a copy of it.
#pragma once

#include <bitset>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emu/exec/predecoder.hpp"

namespace gcn::emu {

struct Forecast {
  enum class Fate : uint8_t {
    /// It changes memory, faults, or was not seen to do any of the others.
    may_progress,
    ends,
    /// It is proven to go round one loop for ever.
    spins,
  };

  Fate fate = Fate::may_progress;
  /// Those that it passes first. If it waits at one now, that counts.
  uint64_t barriers = 0;

  // Of its loop.
  bool has_barrier = false;
  Place place;
  /// Such as "LDS address 4". Empty if it reads nothing that others could change.
  std::string awaited;
};

class Forecaster final : AccessListener {
 public:
  /// No launch may be running on the device.
  Forecaster(const Dispatch& dispatch, const AddressSpace& memory, const Gds& gds);

  /// It changes nothing.
  Forecast forecast(const Wave& real, std::span<const std::byte> lds);

 private:
  struct Executed {
    const isa::Instruction* instruction;
    LaneMask exec;
    uint64_t pc;
  };
  /// The scalar registers, SCC, and the vector registers.
  using Registers = std::bitset<isa::kScalarFileSize + 1 + isa::kVectorFileSize>;

  void run(Wave& wave);
  bool step(Wave& wave);
  Place place_in_loop(const Wave& wave) const;
  bool repeats_for_ever(Wave& earlier, Wave& now) const;
  std::optional<Registers> spread(Registers varying) const;
  void on_access(const Wave& wave, const Access& access) override;

  const Dispatch& dispatch_;
  StepSettings settings_;
  Predecoder predecoder_;
  std::unique_ptr<Gds> gds_;
  std::vector<std::byte> lds_;
  Surroundings surroundings_;

  Forecast result_;
  /// The index in the trace of the instruction that waits.
  size_t waiting_ = 0;
  /// Since the state that the wave's is compared with.
  std::vector<Executed> trace_;
};

}  // namespace gcn::emu
