#pragma once

#include <cstdint>
#include <string>

#include "emu/report/values.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::emu {

/// Registers, or a part of the LDS window, as `--print` names them.
class WaveValues {
 public:
  /// vN, sN, v[N:N+1], s[N:N+1], vcc, exec, scc, m0, lds, or a variable in LDS.
  /// Throws InputError for anything else, and for a register that the launch's waves do not have.
  WaveValues(const std::string& name, const Launch& launch);
  /// The part of the window that a `local` argument has.
  explicit WaveValues(const PlacedArgument& local);

  bool is_single() const { return place_ == Where::scalar || place_ == Where::scc; }
  Values read(const Wave& wave, std::span<const std::byte> lds) const;
  Values read(const EndedWave& ended) const { return read(ended.wave, ended.lds); }

 private:
  enum class Where : uint8_t { scalar, vector, scc, lds };

  bool parse_register(const std::string& name);
  void check_allocated(const std::string& name, const Dispatch& dispatch) const;

  Where place_ = Where::lds;
  /// In registers, or for LDS in bytes.
  uint64_t first_ = 0;
  uint64_t count_ = UINT64_MAX;
};

}  // namespace gcn::emu
