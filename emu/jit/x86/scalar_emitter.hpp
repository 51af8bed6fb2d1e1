// The scalar nodes that compute a value from others.
#pragma once

#include "emu/jit/x86/scalar_registers.hpp"

namespace gcn::emu::jit {

/// Where a bool is only tested, the compare that makes it is emitted at each test. This gives, for such a
/// test, the values that it reads instead of the bool.
std::array<Value, 2> operands_of_test(const Region& region, Value condition);

class ScalarEmitter {
 public:
  ScalarEmitter(x86::Assembler& assembler, const Region& region, ScalarRegisters& registers)
      : a_(assembler), region_(region), registers_(registers) {}

  /// An integer primitive, or a scalar read of memory.
  void emit(Value value);
  /// Sets the host's flags, and gives the code under which the bool is true.
  x86::CondCode test(Value condition);

 private:
  void combine(asmjit::InstId instruction, Value value);
  void add(Value value);
  void shift(Value value);
  void choose(Value value, x86::CondCode condition, Value if_true, Value if_false);
  void change_width(Value value);
  void multiply_wide(Value value);
  void room(Value value);

  x86::Assembler& a_;
  const Region& region_;
  ScalarRegisters& registers_;
};

}  // namespace gcn::emu::jit
