// The cases in values/ and programs/. README.md explains how they are written.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "emu/semantics/step.hpp"
#include "tests/support/host_copies.hpp"

namespace gcn::emu::test {

using Words = std::vector<std::string>;

/// What every register holds until a case sets it.
inline constexpr uint32_t kOldValue = 0xdeadbeef;

/// One operation's results for some inputs, on one target.
struct ValueCase {
  std::string place;
  const isa::Target* target = nullptr;
  const isa::Operation* operation = nullptr;
  Words inputs;
  Words results;
  Mode mode;
  bool clamp = false;
};

struct ProgramCase {
  std::string place;
  const isa::Target* target = nullptr;
  Words given;
  std::vector<uint32_t> code;
  Words expected;
};

const std::vector<ValueCase>& value_cases();
const std::vector<ProgramCase>& program_cases();

/// Together they have every operation and every difference between generations.
std::vector<const isa::Target*> tested_targets();
std::vector<const isa::Target*> cdna_targets();

/// The operations of narrow_test.cpp.
inline constexpr const char* kNarrowConversions = "v_cvt_@(scalef32_*|sr_*|pk_[fb]?8_f32)";

/// The bits of a number of this type. Hexadecimal integers are bits already.
uint64_t parse_value(const std::string& text, isa::Type type);
/// By a pattern of the shell, with `@(a|b)` and `?(a)`.
bool matches(const std::string& pattern, std::string_view name);

StepSettings settings_for(const isa::Target& target, HostSimd simd = HostSimd::portable);
/// All lanes are active, denormals are kept, and IEEE and DX10_CLAMP are set.
Wave fresh_wave();

}  // namespace gcn::emu::test
