// What tells the encodings apart: fixed leading bits, the place of the opcode, and the length.
#pragma once

#include <array>
#include <cstdint>

#include "isa/codec/operation.hpp"

namespace gcn::isa {

// Bits of an instruction. Its second word is bits 32 to 63.
struct Field {
  uint8_t low;
  uint8_t width = 1;

  constexpr uint64_t mask() const { return (uint64_t{1} << width) - 1; }
  constexpr uint64_t extract(uint64_t bits) const { return bits >> low & mask(); }
  constexpr uint64_t place(uint64_t value) const { return (value & mask()) << low; }
};

struct Header {
  uint16_t prefix = 0;
  uint8_t prefix_width = 0;  // 0 if the chip lacks the encoding.
  Field opcode = {0, 0};
  uint8_t words = 0;

  constexpr Field prefix_field() const { return {static_cast<uint8_t>(32 - prefix_width), prefix_width}; }
};

// gfx8 rearranged many encodings.
constexpr bool has_new_layouts(const Target& target) { return target.generation >= Generation::gfx8; }

constexpr Header header_of(Encoding encoding, bool is_new) {
  switch (encoding) {
    case Encoding::sop2: return {0b10, 2, {23, 7}, 1};
    case Encoding::sopk: return {0b1011, 4, {23, 5}, 1};
    case Encoding::sop1: return {0b101111101, 9, {8, 8}, 1};
    case Encoding::sopc: return {0b101111110, 9, {16, 7}, 1};
    case Encoding::sopp: return {0b101111111, 9, {16, 7}, 1};
    case Encoding::smem: return is_new ? Header{0b110000, 6, {18, 8}, 2} : Header{0b11000, 5, {22, 5}, 1};
    case Encoding::vop2: return {0b0, 1, {25, 6}, 1};
    case Encoding::vop1: return {0b0111111, 7, {9, 8}, 1};
    case Encoding::vopc: return {0b0111110, 7, {17, 8}, 1};
    case Encoding::vintrp: return is_new ? Header{0b110101, 6, {16, 2}, 1} : Header{0b110010, 6, {16, 2}, 1};
    case Encoding::vop3: return {0b110100, 6, is_new ? Field{16, 10} : Field{17, 9}, 2};
    case Encoding::vop3p: return is_new ? Header{0b110100111, 9, {16, 7}, 2} : Header{};
    case Encoding::ds: return {0b110110, 6, is_new ? Field{17, 8} : Field{18, 8}, 2};
    case Encoding::mubuf: return {0b111000, 6, {18, 7}, 2};
    case Encoding::mtbuf: return {0b111010, 6, is_new ? Field{15, 4} : Field{16, 3}, 2};
    case Encoding::mimg: return {0b111100, 6, {18, 7}, 2};
    case Encoding::flat:
    case Encoding::global:
    case Encoding::scratch: return {0b110111, 6, {18, 7}, 2};
    case Encoding::exp: return is_new ? Header{0b110001, 6, {0, 0}, 2} : Header{0b111110, 6, {0, 0}, 2};
    default: return {};
  }
}

// Without a literal.
constexpr unsigned word_count(const Target& target, Encoding encoding) {
  const bool extended = encoding == Encoding::sdwa || encoding == Encoding::dpp;
  return extended ? 2 : header_of(encoding, has_new_layouts(target)).words;
}

// The three flat encodings share a header, and this field chooses.
inline constexpr Field kSegment = {14, 2};
inline constexpr std::array<Encoding, 4> kSegments = {Encoding::flat, Encoding::scratch, Encoding::global,
                                                      Encoding::none};

// SDWA and DPP are a short vector encoding with one of these codes as src0, and a second word.
inline constexpr Field kShortSource = {0, 9};
inline constexpr unsigned kSdwaCode = 249;
inline constexpr unsigned kDppCode = 250;

inline constexpr unsigned kFirstVgprCode = 256;

// In a matrix instruction that follows v_mfma_ld_scale_b32, this says that the two are one.
inline constexpr Field kIsScaled = {11};

}  // namespace gcn::isa
