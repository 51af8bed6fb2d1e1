// Runs the cases of programs/ on one wave.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <cstring>

#include "isa/codec/codec.hpp"
#include "tests/emu/semantics/alu/case_files.hpp"

namespace gcn::emu::test {
namespace {

constexpr uint64_t kCodeAddress = 0x1'0000'1000;
constexpr int kMostSteps = 1000;

/// `NAME=VALUE`, where a name is letters, then perhaps a number, `:` for a pair, and `@` with a lane or a
/// range.
struct Assignment {
  std::string name;
  unsigned number = 0;
  bool is_pair = false;
  unsigned first_lane = 0;
  unsigned last_lane = kWaveSize - 1;
  std::string value;

  explicit Assignment(const std::string& text) {
    const std::string left = text.substr(0, text.find('='));
    value = text.substr(left.size() + 1);
    name = left == "m0" ? left : left.substr(0, left.find_first_of("0123456789"));
    if (name != left) number = std::stoul(left.substr(name.size()));
    is_pair = left.find(':') != std::string::npos || name == "vcc" || name == "exec";
    if (const size_t at = left.find('@'); at != std::string::npos) {
      first_lane = std::stoul(left.substr(at + 1));
      last_lane = std::stoul(left.substr(left.find_last_of("@-") + 1));
    }
  }

  uint64_t value_in(unsigned lane) const {
    using isa::Type;
    if (value == "old") return is_pair ? uint64_t{kOldValue} << 32 | kOldValue : kOldValue;
    if (value.starts_with("lane")) return static_cast<uint32_t>(lane + std::atoi(value.c_str() + 4));
    if (value.starts_with("start+")) return kCodeAddress + std::stoul(value.substr(6));
    const bool is_float = value.find_first_of(".n") != std::string::npos;
    if (value.find(',') != std::string::npos)
      return parse_value(value, is_float ? Type::pk_f16 : Type::pk_i16);
    if (is_float) return parse_value(value, is_pair ? Type::f64 : Type::f32);
    return parse_value(value, is_pair ? Type::b64 : Type::b32);
  }
};

class ProgramRun {
 public:
  ProgramRun(const ProgramCase& program, HostSimd simd) {
    surroundings_.lds = std::as_writable_bytes(std::span(lds_));
    for (const std::string& text : program.given) set(Assignment(text));
    const StepSettings settings = settings_for(*program.target, simd);
    wave_.vgpr.resize(settings.vector_file_size(), fresh_wave().vgpr[0]);
    wave_.pc = kCodeAddress;
    for (int steps = 0; steps < kMostSteps && wave_.status == WaveStatus::running; ++steps) {
      const uint64_t index = (wave_.pc - kCodeAddress) / 4;
      if (index >= program.code.size()) break;
      const isa::Instruction instruction =
          isa::decode(*program.target, std::span(program.code).subspan(index)).value();
      const std::unique_ptr<Step> step = prepare_any(instruction, settings);
      if (step == nullptr) FAIL(program.place << ": an instruction has no semantics");
      wave_.pc += instruction.size;
      step->run(wave_, surroundings_);
    }
  }

  /// Empty if the expectation holds.
  std::string difference(const Assignment& expected) {
    if (expected.name == "fault") {
      const std::string message = surroundings_.fault ? surroundings_.fault->message : "no fault";
      return matches(expected.value, message) ? "" : message;
    }
    if (expected.name == "status") {
      constexpr std::array kNames = {"running", "yielding", "at_barrier", "ended", "faulted"};
      const std::string status = kNames.at(static_cast<size_t>(wave_.status));
      return status == expected.value ? "" : status;
    }
    for (unsigned lane = expected.first_lane; lane <= expected.last_lane; ++lane) {
      uint64_t found = expected.name == "scc" ? uint32_t{wave_.scc} : dword(expected, 0, lane);
      if (expected.is_pair) found |= uint64_t{dword(expected, 1, lane)} << 32;
      if (found != expected.value_in(lane)) return fmt::format("{:#x} in lane {}", found, lane);
    }
    return "";
  }

 private:
  uint32_t& dword(const Assignment& place, unsigned offset, unsigned lane) {
    if (place.name == "v") return wave_.vgpr.at(place.number + offset)[lane];
    if (place.name == "s") return wave_.sgpr.at(place.number + offset);
    if (place.name == "lds") return lds_.at(place.number / 4 + offset);
    if (place.name == "vcc") return wave_.sgpr[isa::kVcc + offset];
    if (place.name == "exec") return wave_.sgpr[isa::kExec + offset];
    if (place.name == "m0") return wave_.sgpr[isa::kM0];
    if (place.name == "mode") return wave_.mode.bits;
    throw std::runtime_error("nothing is called " + place.name);
  }

  void set(const Assignment& given) {
    if (given.name == "scc") {
      wave_.scc = given.value_in(0) != 0;
      return;
    }
    for (unsigned lane = given.first_lane; lane <= given.last_lane; ++lane) {
      const uint64_t value = given.value_in(lane);
      dword(given, 0, lane) = value;
      if (given.is_pair) dword(given, 1, lane) = value >> 32;
    }
  }

  Wave wave_ = fresh_wave();
  std::array<uint32_t, 128> lds_{};
  Surroundings surroundings_;
};

TEST_CASE("short programs leave the expected registers") {
  for (const ProgramCase& program : program_cases()) {
    CAPTURE(program.place, program.target->name);
    REQUIRE(!program.expected.empty());
    for (HostSimd simd : runnable_copies()) {
      ProgramRun run(program, simd);
      for (const std::string& expected : program.expected) {
        const std::string found = run.difference(Assignment(expected));
        if (!found.empty())
          FAIL_CHECK("expected " << expected << ", found " << found << " with " << name_of(simd));
      }
    }
  }
}

}  // namespace
}  // namespace gcn::emu::test
