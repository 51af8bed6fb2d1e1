#pragma once

#include <span>
#include <string>

#include "asm/listing/line_cache.hpp"
#include "asm/listing/listing.hpp"
#include "asm/listing/outline.hpp"
#include "isa/object/register_names.hpp"

namespace gcn::listing {

// Text on its way to a sink.
struct Output {
  const Sink& sink;
  LineCache lines;
  std::string text;
  isa::RegisterNames register_names;
  isa::NamesInForce names_in_force;
  bool clears_unused_bit = false;  // See as::kUnusedBitSymbol.

  // Call these between lines.
  void flush_if_full() {
    constexpr size_t kPieceSize = 60'000;
    if (text.size() >= kPieceSize) flush();
  }
  void flush() {
    sink(text);
    text.clear();
  }
};

// The content of a part, after its `.section` line. `options.target` must be set.
void write_part(const Outline& outline, const Part& part, const Options& options, Output& out);

// As `.long`, `.byte` and `.zero`.
void write_numbers(std::span<const uint8_t> bytes, Output& out);

// `.globl`, `.hidden` and their kin.
void write_linkage(const Symbol& symbol, std::string& out);

}  // namespace gcn::listing
