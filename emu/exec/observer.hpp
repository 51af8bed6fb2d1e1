#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "emu/exec/workgroup.hpp"
#include "isa/codec/instruction.hpp"

namespace gcn::emu {

struct Access;

/// An instruction at its address. It stays in place for the whole launch.
struct Site {
  uint64_t pc = 0;
  /// Counts sites from 0 in the order of their decoding, so that a tool can keep its notes in a vector.
  uint32_t number = 0;
  isa::Instruction instruction;
};

/// The calls that a tool wants for one site. Those that it does not ask for cost nothing.
struct Interest {
  bool before = false;
  bool accesses = false;
  bool after = false;
  /// See Observer::waives. Only for arithmetic that changes neither the pc, MODE nor EXEC.
  bool waivable = false;
};

/// The wave that a call is about.
struct Running {
  const Workgroup& group;
  const Wave& wave;
  std::span<const std::byte> lds;
};

/// A tool that watches a launch. A watched launch runs on one host thread, in a repeatable order.
/// To pause the launch from a call, use Execution::pause.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Once per site, before it first runs.
  virtual Interest subscribe(const Site& site) = 0;

  /// The wave's pc is the site's. If an observer pauses here, the instruction has not run; it runs on
  /// resuming, with no second call of `before`.
  virtual void before(const Running& /*now*/, const Site& /*site*/) {}
  /// Asked of a launch's only observer, before a straight run of waivable sites. If it agrees, they run with
  /// no further call. A first site always begins the same run.
  virtual bool waives(const Running& /*now*/, std::span<const Site* const> /*sites*/) { return false; }
  /// Once per access record of the instruction, while memory and registers still hold their old values.
  virtual void on_access(const Running& /*now*/, const Site& /*site*/, const Access& /*access*/) {}
  /// Not called for an instruction that faults.
  virtual void after(const Running& /*now*/, const Site& /*site*/) {}

  /// Its waves have their initial registers, and its window holds fresh garbage.
  virtual void group_begins(const Workgroup& /*group*/) {}
  /// Every wave is still `at_barrier` or `ended`. A waiting wave's pc is just past its s_barrier.
  virtual void barrier_releases(const Workgroup& /*group*/) {}
  virtual void wave_ends(const Running& /*now*/) {}
  virtual void group_ends(const Workgroup& /*group*/) {}
};

}  // namespace gcn::emu
