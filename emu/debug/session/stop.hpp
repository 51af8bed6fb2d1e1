#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "emu/debug/expr/value.hpp"
#include "emu/debug/replay/wave_id.hpp"
#include "emu/report/finding.hpp"
#include "isa/object/code_object.hpp"

namespace gcn::debug {

struct Motion {
  enum class Kind : uint8_t {
    /// Until something stops it.
    run,
    instruction,
    instruction_over_calls,
    line,
    line_over_calls,
    out_of_call,
  };

  Kind kind = Kind::run;
  bool backwards = false;
  uint64_t count = 1;
};

/// A breakpoint or a watchpoint that was set off.
struct Hit {
  unsigned id = 0;
  std::string title;
  /// The lanes that set it off, if it singles any out.
  emu::LaneMask lanes = 0;
  /// Its condition could not be evaluated.
  std::string problem;

  /// Of a watchpoint: the part that was touched, such as "tile[5]", and the instruction that did it.
  std::string subject;
  uint64_t pc = 0;
  bool is_read = false;
  std::optional<Value> old_value;
  std::optional<Value> new_value;
};

struct Stop {
  enum class Reason : uint8_t {
    entry,
    step,
    breakpoint,
    watchpoint,
    finding,
    fault,
    interrupt,
    wave_ended,
    launch_ended,
    start_of_history,
  };

  Reason reason = Reason::step;
  /// The wave that it is about.
  WaveId wave;
  std::vector<Hit> hits;
  /// The checker's, or the fault.
  std::vector<emu::Finding> findings;
  /// Of a step: the global memory that the wave stored to, by address.
  std::vector<isa::AddressRange> stores;
  std::vector<std::string> notices;
};

}  // namespace gcn::debug
