// The disassembler: from bytes to source that gcnas turns back into them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "isa/codec/target_id.hpp"

namespace gcn::listing {

struct Options {
  const isa::Target* target = nullptr;  // Null: that of the ELF flags, or gfx701 for raw code.
  bool show_encoding = false;           // End each instruction with a comment: its address and its words.
  isa::TargetFeatures features;         // For those that the file leaves open.
};

// Gets the text piece by piece. Each piece is whole lines.
using Sink = std::function<void(std::string_view)>;

// Takes any bytes.
void disassemble_raw(std::span<const uint8_t> code, const Options& options, const Sink& sink);

// Takes an ELF file, linked or relocatable. If it is damaged, throws InputError before any text is given.
void disassemble_object(std::vector<uint8_t> file, const Options& options, const Sink& sink);

}  // namespace gcn::listing
