#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// An instruction as it was written. The parser knows no mnemonic and no target: asm/sema decides what
// the operands mean. All views last until the next statement is read.
namespace gcn::as {

enum class RegisterFile : uint8_t { vgpr, sgpr, ttmp, agpr, special };

// Each register that has halves is followed by them. The `src_` prefix is optional where LLVM's is.
enum class SpecialRegister : uint8_t {
  vcc,
  vcc_lo,
  vcc_hi,
  exec,
  exec_lo,
  exec_hi,
  flat_scratch,
  flat_scratch_lo,
  flat_scratch_hi,
  xnack_mask,
  xnack_mask_lo,
  xnack_mask_hi,
  tba,
  tba_lo,
  tba_hi,
  tma,
  tma_lo,
  tma_hi,
  m0,
  scc,
  vccz,
  execz,
  lds_direct,
  null,
  shared_base,
  shared_limit,
  private_base,
  private_limit,
  pops_exiting_wave_id,
};

// `v1`, `s[2:3]`, `ttmp[x+1]`, `vcc`. A list such as `[s2,s3]` or `[vcc_lo,vcc_hi]` arrives joined.
// Ranges, widths and alignment have not been checked.
struct Register {
  RegisterFile file;
  SpecialRegister special;
  uint16_t first;
  uint16_t count;  // For a special register: 2 if it has halves, else 1.
};

struct Expression;

struct Operand {
  enum class Kind : uint8_t {
    reg,       // `reg`
    integer,   // `value`: an expression whose value is known now
    real,      // `real`: a floating-point number
    symbolic,  // `expression`: a label, an undefined name (so also `glc`, `off`, `attr0.x`), a sum with one
    string,    // `name`, without its quotes
    call,      // `name(children...)`: `vmcnt(0)`, `hwreg(1, 0, 32)`, `neg(v1)`, `abs(1.0)`, `sext(v1)`
    list,      // `[children...]`, other than of registers; `{id: 1}`, whose children are named
    named,     // `name:children[0]`: `offset:16`, `op_sel:[0,1]`, `dst_sel:BYTE_0`, `offset:swizzle(...)`
  };

  Kind kind;
  // As in LLVM, a minus is part of a number (`-1`, `-1.0`, `-x`) and a modifier only before a
  // register, `|...|` or a call: `-v1`, `-|1|`, `-abs(v1)`.
  bool negated;
  bool absolute;   // `|x|`
  char separator;  // What parts it from the operand before: ',', '&' (between calls), or ' '.
  Register reg;
  union {
    int64_t value;
    double real;
    const Expression* expression;
  };
  // In the user's case. An integer or symbolic operand has a name only if it is one bare word.
  std::string_view name;
  std::span<const Operand> children;
  std::string_view text;  // All of it in the source line. Messages point at this.
};

struct Statement {
  std::string_view mnemonic;  // In lower case.
  std::span<const Operand> operands;
  std::string_view mnemonic_text;  // In the source line.
};

}  // namespace gcn::as
