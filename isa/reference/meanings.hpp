#pragma once

#include <string>

#include "isa/codec/operation.hpp"

namespace gcn::isa {

// How the meanings name operands.
inline constexpr std::string_view kMeaningsKey =
    "D is the destination; A, B and C are the sources in written order; M is the value in memory.";

// What the operation does, in a line. Empty if isa/spec/meanings.txt has no row for it.
std::string meaning_of(const Operation& operation);

}  // namespace gcn::isa
