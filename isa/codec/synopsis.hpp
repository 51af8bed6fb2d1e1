// How an instruction is written, for messages and the instruction reference.
#pragma once

#include <string>
#include <string_view>

#include "isa/codec/variant.hpp"

namespace gcn::isa {

// "vdst", "src0", "vcc", "hwreg(...)".
std::string_view name_of(const Variant& variant, const Parameter& parameter);

// "vdst, vcc, src0, src1"
std::string operand_synopsis(const Variant& variant);

// "offset glc slc"
std::string modifier_synopsis(const Variant& variant);

std::string_view name_of(Encoding encoding);
std::string_view name_of(Type type);

}  // namespace gcn::isa
