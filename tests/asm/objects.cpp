#include "tests/asm/objects.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>

#include "isa/codec/target.hpp"
#include "isa/object/elf_file.hpp"
#include "isa/support/text.hpp"

namespace gcn::test {
namespace {

// The target after "--" in `.amdgcn_target`, split at its colons.
std::vector<std::string> stated_target(const std::string& source) {
  constexpr std::string_view kTriple = "\"amdgcn-amd-amdhsa--";
  const size_t at = source.find(kTriple);
  if (at == std::string::npos) return {"gfx900"};
  const std::string_view rest = std::string_view(source).substr(at + kTriple.size());
  const std::vector<std::string_view> parts = split(rest.substr(0, rest.find('"')), ':');
  return {parts.begin(), parts.end()};
}

// Tables that are compared by their meaning, and hints that gcnas does not give.
bool is_left_out(const isa::ElfSection& section) {
  constexpr uint32_t kAddressSignificance = 0x6fff4c03;
  for (const char* name : {"", ".debug_line", ".debug_line_str", ".debug_frame", ".eh_frame"}) {
    if (section.name == name) return true;
  }
  return section.type == SHT_SYMTAB || section.type == SHT_STRTAB || section.type == SHT_RELA ||
         section.type == SHT_GROUP || section.type == kAddressSignificance;
}

std::string place_of(const isa::ElfFile& file, const isa::ElfSymbol& symbol, int64_t addend) {
  if (!file.is_in_section(symbol)) return fmt::format("({}) {}", symbol.section, symbol.address);
  const isa::ElfSection& section = file.sections[symbol.section];
  return fmt::format("{}{:+}", section.name, static_cast<int64_t>(symbol.address - section.address) + addend);
}

void add_section_facts(const isa::ElfFile& file, const isa::ElfSection& section,
                       std::vector<std::string>& facts) {
  constexpr size_t kRowBytes = 256;
  facts.push_back(fmt::format("section {} type {} flags {:#x} size {} align {} entry {}", section.name,
                              section.type, section.flags, section.size, section.alignment,
                              section.entry_size));
  const std::span<const uint8_t> bytes = file.content(section);
  for (size_t at = 0; at < bytes.size(); at += kRowBytes) {
    facts.push_back(fmt::format("bytes {}+{}: {:02x}", section.name, at,
                                fmt::join(bytes.subspan(at, std::min(kRowBytes, bytes.size() - at)), "")));
  }
}

}  // namespace

std::string run_tool(const Workspace& workspace, const std::vector<std::string>& command) {
  const ProcessResult result = run_process(command, {.directory = workspace / "."});
  if (result.status != 0 || !result.err.empty())
    FAIL_CHECK(command[0] << " says: " << result.err.substr(0, 1000));
  return result.out;
}

ProcessResult run_llvm_mc(const Workspace& workspace, const std::string& source, const std::string& object) {
  const std::vector<std::string> target = stated_target(source);
  const isa::Target* chip = isa::find_target(target[0]);
  const bool is_cdna = chip != nullptr && chip->agprs != isa::AgprFile::none;
  // It never ends on some sources.
  std::vector<std::string> command{"timeout",
                                   "10",
                                   is_cdna ? "llvm-mc-22" : "llvm-mc-19",
                                   "-triple=amdgcn-amd-amdhsa",
                                   "-mcpu=" + target[0],
                                   "-filetype=obj",
                                   "-o",
                                   object};
  for (const std::string& feature : std::span(target).subspan(1)) {
    command.push_back(fmt::format("-mattr={}{}", feature.back(), feature.substr(0, feature.size() - 1)));
  }
  return run_process(command, {.input = source, .directory = workspace / "."});
}

ProcessResult run_gcnas(const Workspace& workspace, const std::string& source,
                        std::vector<std::string> options) {
  workspace.write("in.s", source);
  options.insert(options.begin(), {"gcnas", "in.s", "--mcpu", stated_target(source)[0]});
  return workspace.run(options);
}

std::vector<std::string> object_facts(const Workspace& workspace, const std::string& object) {
  const isa::ElfFile file = isa::read_elf(read_file(workspace / object));
  std::vector<std::string> facts{
      fmt::format("ABI {} {} flags {:#x}", file.os_abi, file.abi_version, file.flags)};
  for (const isa::ElfSection& section : file.sections) {
    if (!is_left_out(section)) add_section_facts(file, section, facts);
  }
  for (const isa::ElfSymbol& symbol : file.symbols) {
    // llvm-mc lists the symbols that it predefines, and the temporary labels that relocations use.
    if (symbol.name.empty() || symbol.type == STT_FILE || symbol.name.starts_with(".amdgcn.") ||
        symbol.name.starts_with(".option.") || symbol.name.starts_with(".kernel.") ||
        symbol.name.starts_with(".L"))
      continue;
    facts.push_back(fmt::format("symbol {} at {} size {} type {} binding {} visibility {}", symbol.name,
                                place_of(file, symbol, 0), symbol.size, symbol.type, symbol.binding,
                                symbol.visibility));
  }
  for (const isa::ElfRelocation& relocation : file.relocations) {
    if (is_left_out(file.sections[relocation.section])) continue;
    const isa::ElfSymbol& symbol = file.symbols[relocation.symbol];
    facts.push_back(fmt::format("relocation {} at {}+{} to {}", static_cast<int>(relocation.type),
                                file.sections[relocation.section].name, relocation.offset,
                                symbol.binding == STB_LOCAL
                                    ? place_of(file, symbol, relocation.addend)
                                    : fmt::format("{}{:+}", symbol.name, relocation.addend)));
  }
  std::sort(facts.begin(), facts.end());
  return facts;
}

std::vector<std::string> debug_facts(const Workspace& workspace, const std::string& object) {
  const std::string dump =
      run_tool(workspace, {"llvm-dwarfdump-19", "--debug-line", "--debug-frame", object});
  std::vector<std::string> facts;
  for (std::string_view line : split(dump, '\n')) {
    line = trim(line);
    if (const size_t range = line.find(" pc="); range != line.npos) facts.emplace_back(line.substr(range));
    for (const char* start :
         {"0x", "name:", "md5_checksum:", "source:", "include_directories", "dir_index:"}) {
      if (line.starts_with(start)) facts.emplace_back(line);
    }
  }
  std::sort(facts.begin(), facts.end());
  return facts;
}

std::string differences(const std::vector<std::string>& ours, const std::vector<std::string>& theirs) {
  constexpr size_t kShown = 4;
  std::string text;
  const auto add = [&](const char* owner, const auto& facts, const auto& others) {
    std::vector<std::string> only;
    std::set_difference(facts.begin(), facts.end(), others.begin(), others.end(), std::back_inserter(only));
    for (size_t i = 0; i < std::min(only.size(), kShown); ++i) text += fmt::format("{} {}\n", owner, only[i]);
  };
  add("gcnas:  ", ours, theirs);
  add("llvm-mc:", theirs, ours);
  return text;
}

}  // namespace gcn::test
