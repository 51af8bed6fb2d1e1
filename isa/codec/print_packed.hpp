// The text of immediates that pack several fields. One with stray bits is printed as a number.
#pragma once

#include <cstdint>

#include "isa/codec/target.hpp"
#include "isa/codec/text_writer.hpp"

namespace gcn::isa {

void print_hwreg(TextWriter& out, const Target& target, uint16_t bits);
void print_sendmsg(TextWriter& out, const Target& target, uint16_t bits);
void print_waitcnt(TextWriter& out, const Target& target, uint16_t bits);
void print_gpr_idx(TextWriter& out, uint16_t bits);
void print_swizzle(TextWriter& out, const Target& target, uint16_t bits);
void print_dpp_control(TextWriter& out, uint16_t bits);

}  // namespace gcn::isa
