// What the fuzzer feeds. A target returns for any input, or throws: InputError and std::bad_alloc are the
// ways to refuse one, and anything else is a bug.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "isa/codec/target.hpp"

namespace gcn::fuzz {

using Target = void (*)(std::string_view input);

/// Define one at namespace scope for each target.
struct Registration {
  Registration(const char* name, Target target);
};

/// To the target that GCN_FUZZ names.
void feed(std::string_view input);

inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

/// These take what they give from the front of the input, and zeros once it is empty.
uint8_t take_byte(std::string_view& input);
const isa::Target& take_chip(std::string_view& input);

std::vector<uint32_t> words_of(std::string_view input);

}  // namespace gcn::fuzz
