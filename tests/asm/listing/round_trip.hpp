#pragma once

#include <catch2/catch.hpp>

#include "asm/assembler.hpp"
#include "asm/listing/listing.hpp"
#include "isa/codec/target_names.hpp"

namespace gcn::test {

using Bytes = std::vector<uint8_t>;

inline std::string raw_listing(const Bytes& code, const isa::Target& target, bool show_encoding = false) {
  std::string text;
  listing::disassemble_raw(code, {&target, show_encoding}, [&](std::string_view piece) { text += piece; });
  return text;
}

inline std::string object_listing(const Bytes& file) {
  std::string text;
  listing::disassemble_object(file, {}, [&](std::string_view piece) { text += piece; });
  return text;
}

inline Bytes assembled(const std::string& source, as::OutputFormat format,
                       const isa::Target* target = nullptr) {
  as::Assembly assembly = as::assemble(source, "listing.s", {.target = target, .format = format});
  std::erase_if(assembly.diagnostics,
                [](const Diagnostic& found) { return found.severity != Severity::error; });
  if (!assembly.diagnostics.empty()) FAIL(render(assembly.diagnostics).substr(0, 2000));
  return std::move(assembly.bytes);
}

}  // namespace gcn::test
