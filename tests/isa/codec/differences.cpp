#include "tests/isa/codec/differences.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace gcn::test {
namespace {

// A difference that docs/assembler.md lists: patterns for the statement, for our outcome and for llvm-mc's.
struct Documented {
  const char* line;
  const char* ours;
  const char* theirs;
};
constexpr const char* kBytes = "@(0x|A,)*";

constexpr Documented kDocumented[] = {
    // gcnas refuses.
    {"*", "*is a read-only value*", "*"},
    {"v_mfma*@(scc|vccz|execz|shared_|private_|pops_)*", "*must be an AGPR*", kBytes},
    {"*", "*has no abs*", kBytes},
    {"*nogds*", "*", kBytes},
    {"*_@(f32|f16|f64) *scc*", "*'?(no)scc'*", kBytes},
    {"buffer_@(wbl2|inv) *", "*'?(no)nt'*", kBytes},
    {"*16*", "SDWA has no room for a literal*", kBytes},
    {"*lit(*", "!(0x*)", kBytes},
    {"*@(row_|quad_perm|wave_)*",
     "*@(on gfx90a and later|only on gfx90a|must be one register|must be 2 registers)*", kBytes},
    {"v_ldexp_f16*", "*@(does not fit|has no room for a literal|for f16)*", kBytes},
    {"s_setreg_imm32_b32*", "*does not fit*", kBytes},
    {"*", "*is not defined*", "A,A,*"},
    {"*_f8f6f4 *", "*wholly apart*", kBytes},
    {"@(global|scratch)_load*exec*", "saddr of*", kBytes},
    {"scratch_* scc*", "too few operands*", kBytes},
    {"v_alignb@(it|yte)_b32*", "*does not take '@(?(no)clamp|op_sel)'*", kBytes},
    {"v_pk_*", "*does not fit in this 32-bit operand", kBytes},
    {"*fi:2*", "fi must be*", kBytes},
    {"v_ldexp_f16*", "sext\\(\\) is for*", kBytes},
    // gcnas accepts.
    {"*", kBytes, "*scc modifier*"},
    {"v_cmp!(* vcc,*)", kBytes, "not a valid operand."},
    {"v_@(add|sub|subrev)_co_u32*", kBytes, "!(0x*)"},
    {"*[gst]\\(lit\\(*", kBytes, "*"},
    {"*|lit(*", kBytes, "*"},
    {"v_read*lane_b32* m0,*", kBytes, "*"},
    {"@(global|flat)_atomic_*add_*f@(16|32)?(_e32) a*", kBytes, "operands are not valid*"},
    {"image_atomic*tfe*", kBytes, "invalid operand*"},
    // Other results.
    {"s_setreg_imm32_b32*@(.|e-|1e)*", "*", kBytes},
    {"v_ldexp_f16*sext(*", kBytes, "*"},
    {"v_cmp?(x)_class_f16_sdwa*, [0-9-]*", kBytes, kBytes},
    {"v_pk_fmac_f16*@(_sdwa|_e64|_sel|dst_unused|sext|abs|neg|clamp|mul:|div:|, s|, -|, [0-9])*", "*", "*"},
    {"v_cvt_scalef32_sr_pk_fp4_f32?(_e64) v+([0-9]), [!v]*", "*", kBytes},
};

}  // namespace

std::string outcome_of(const Verdict& verdict) {
  return verdict.error.empty() ? verdict.encoding : verdict.error;
}

bool is_documented(const std::string& line, const Verdict& ours, const Verdict& theirs) {
  const auto matches = [](const char* pattern, const std::string& text) {
    return fnmatch(pattern, text.c_str(), FNM_EXTMATCH) == 0;
  };
  return std::ranges::any_of(kDocumented, [&](const Documented& difference) {
    return matches(difference.line, line) && matches(difference.ours, outcome_of(ours)) &&
           matches(difference.theirs, outcome_of(theirs));
  });
}

}  // namespace gcn::test
