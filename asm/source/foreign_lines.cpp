#include "asm/source/foreign_lines.hpp"

#include <algorithm>

namespace gcn::as {

ObjdumpLine read_objdump_line(std::string_view line) {
  using enum ObjdumpLine::Kind;
  if (line == "...") return {gap};
  if (line.starts_with("Disassembly of section ") && line.ends_with(':')) return {heading};
  if (line.ends_with("file format elf64-amdgpu") || line.ends_with("file format ELF64-amdgpu"))
    return {heading};
  if (!line.ends_with(':')) return {};
  // "0000000000001000 <idle>:", without the address, or as before LLVM 11 without the brackets.
  constexpr size_t kAddressDigits = 16;
  const bool has_address =
      line.find_first_not_of("0123456789abcdef") == kAddressDigits && line[kAddressDigits] == ' ';
  line.remove_suffix(1);
  if (has_address) line.remove_prefix(kAddressDigits + 1);
  if (line.size() > 2 && line.starts_with('<') && line.ends_with('>'))
    return {label, line.substr(1, line.size() - 2)};
  return has_address && !line.empty() ? ObjdumpLine{label, line} : ObjdumpLine{};
}

bool is_preprocessor_line(std::string_view line) {
  constexpr std::string_view kWords[] = {"#if",    "#ifdef",  "#ifndef", "#elif",   "#else",
                                         "#endif", "#define", "#undef",  "#include"};
  return line.starts_with('#') &&
         std::ranges::count(kWords, line.substr(0, line.find_first_of(" \t(\"<"))) != 0;
}

}  // namespace gcn::as
