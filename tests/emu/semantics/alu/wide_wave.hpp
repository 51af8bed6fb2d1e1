// A wave with room for the widest operands, and their elements by number.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>

#include "asm/assembler.hpp"
#include "isa/codec/codec.hpp"
#include "isa/codec/register_use.hpp"
#include "tests/emu/semantics/alu/case_files.hpp"

namespace gcn::emu::test {

struct WideWave {
  Wave wave = fresh_wave();

  WideWave() { wave.vgpr.assign(isa::kVectorFileSize, Lanes{}); }

  void put(unsigned first, unsigned lane, unsigned element, unsigned width, uint64_t value) {
    for (unsigned bit = 0, at = element * width; bit < width; ++bit, ++at) {
      uint32_t& dword = wave.vgpr[first + at / 32][lane];
      dword = (dword & ~(1U << at % 32)) | static_cast<uint32_t>(value >> bit & 1) << at % 32;
    }
  }
  uint64_t get(unsigned first, unsigned lane, unsigned element, unsigned width) const {
    uint64_t value = 0;
    for (unsigned bit = 0, at = element * width; bit < width; ++bit, ++at)
      value |= uint64_t{wave.vgpr[first + at / 32][lane] >> at % 32 & 1} << bit;
    return value;
  }

  void run(const isa::Target& target, const std::string& line, HostSimd simd = widest_host_simd()) {
    const as::Assembly assembly =
        as::assemble(line, "line", {.target = &target, .format = as::OutputFormat::raw});
    if (!assembly.succeeded()) throw std::runtime_error(line + ": " + assembly.diagnostics[0].text);
    std::vector<uint32_t> words(assembly.bytes.size() / 4);
    std::memcpy(words.data(), assembly.bytes.data(), assembly.bytes.size());
    const StepSettings settings{
        .target = target, .vgprs = isa::kVgprCount, .sgprs = 32, .simd = simd, .agprs = isa::kAgprCount};
    Surroundings surroundings;
    prepare_any(isa::decode(target, words).value(), settings)->run(wave, surroundings);
  }
};

/// "v8" or "a[8:11]".
inline std::string registers(unsigned first, unsigned count) {
  return to_string(isa::RegisterRange{isa::RegisterFile::vector, static_cast<uint16_t>(first),
                                      static_cast<uint8_t>(count)});
}

}  // namespace gcn::emu::test
