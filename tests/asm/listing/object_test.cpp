#include <elf.h>
#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <set>

#include "isa/object/elf_file.hpp"
#include "isa/support/text.hpp"
#include "tests/asm/listing/round_trip.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

// The output of a tool that ends its command line with `-o FILE`.
Bytes made_by(std::vector<std::string> words, const std::string& input = "") {
  const TemporaryDirectory directory;
  words.insert(words.end(), {"-o", directory / "out"});
  const ProcessResult result = run_process(words, {input});
  if (result.status != 0) FAIL(result.err);
  return read_file(directory / "out");
}

Bytes compiled(const std::string& target, std::vector<std::string> options, const std::string& llvm = "19") {
  options.insert(options.begin(),
                 {"clang-" + llvm, "-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-nogpulib",
                  "-mcpu=" + target, source_path("tests/asm/listing/calls.cl")});
  return made_by(options);
}

Bytes linked(const std::vector<Bytes>& objects) {
  const TemporaryDirectory directory;
  std::vector<std::string> words = {"ld.lld-19", "-shared"};
  for (const Bytes& object : objects)
    write_file(words.emplace_back(directory / std::to_string(words.size())), object);
  return made_by(words);
}

// What a loader or a linker takes from a file, whichever symbols it is expressed with.
std::map<std::string, std::string> essence(const Bytes& file) {
  const isa::ElfFile elf = isa::read_elf(file);
  std::map<std::string, std::string> facts{{"header", fmt::format("{:#x} {}", elf.flags, elf.abi_version)}};
  const auto is_kept = [](const isa::ElfSection& section) {
    return section.is_loaded() && section.name != ".relro_padding" &&
           (section.type == SHT_PROGBITS || section.type == SHT_NOTE || section.type == SHT_NOBITS);
  };
  const auto where = [&](const isa::ElfSymbol& symbol, int64_t addend) {
    if (!elf.is_in_section(symbol)) return fmt::format("{}+{}", symbol.name, addend);
    const isa::ElfSection& section = elf.sections[symbol.section];
    if (elf.is_linked) return fmt::format("+{}", symbol.address + addend);
    return fmt::format("{}+{}", section.name, symbol.address - section.address + addend);
  };
  for (const isa::ElfSection& section : elf.sections) {
    if (!is_kept(section)) continue;
    std::string& text = facts[section.name] = std::to_string(section.size) + ':';
    for (const uint8_t byte : elf.content(section)) text += fmt::format("{:02x}", byte);
  }
  for (const isa::ElfSymbol& symbol : elf.symbols) {
    if (!elf.is_in_section(symbol) || !is_kept(elf.sections[symbol.section])) continue;
    if (symbol.name.empty() || symbol.name.starts_with(".L") || symbol.type == STT_SECTION) continue;
    facts["symbol " + symbol.name] =
        fmt::format("{} {} {} {} {}", where(symbol, 0), symbol.name.ends_with(".kd") ? 64 : symbol.size,
                    symbol.type, symbol.binding, symbol.visibility);
  }
  for (const isa::ElfRelocation& relocation : elf.relocations) {
    if (!is_kept(elf.sections[relocation.section])) continue;
    const bool is_address = relocation.type == isa::RelocationType::relative64;
    facts[fmt::format("relocation {}+{}", elf.sections[relocation.section].name, relocation.offset)] =
        fmt::format("{} {}", static_cast<int>(is_address ? isa::RelocationType::abs64 : relocation.type),
                    where(elf.symbols[relocation.symbol], relocation.addend));
  }
  return facts;
}

void check_same(const Bytes& original, const Bytes& again) {
  auto expected = essence(original), found = essence(again);
  CHECK(found.size() == expected.size());
  for (const auto& [name, value] : expected) {
    if (found[name] != value) FAIL_CHECK(name << " was\n" << value << "\nand is\n" << found[name]);
  }
}

std::string check_comes_back(const Bytes& file) {
  const std::string text = object_listing(file);
  check_same(
      file, assembled(text, isa::read_elf(file).is_linked ? as::OutputFormat::hsaco : as::OutputFormat::obj));
  return text;
}

// With an instruction before and after each one.
std::string with_insertions(const std::string& listing) {
  std::string edited;
  for (const std::string_view line : split(listing, '\n')) {
    const bool is_instruction = line.find("\ts_") != line.npos || line.find("\tv_") != line.npos;
    edited += is_instruction ? fmt::format("s_nop 1\n{}\ns_nop 2\n", line) : fmt::format("{}\n", line);
  }
  return edited;
}

void check_runs_after_editing(const std::string& listing, const std::string& target) {
  const KernelRun run = run_assembly(
      with_insertions(listing),
      {.target = target, .kernel = "calls", .global = {6}, .local = {6}, .arguments = {"buf:u32:6"}});
  INFO(run.messages());
  // 1000, the squares below the index, and in turn an entry of squares + 2 or of tens.
  CHECK(run.values("arg0") == std::vector<uint32_t>{1004, 1020, 1017, 1045, 1018, 1050});
}

TEST_CASE("names for registers give the same code, and come back in the listing") {
  const std::string named =
      "\t.reg rows, v[4:7]\n\t.reg Scale, s3\n\tv_mad_f32 rows[0], -|rows[3]|, Scale, v8\n"
      "\t.reg pair, v[4:5]\n\tds_read_b64 pair, rows[2] offset:8\n"
      "\t.unreg rows\n\t.reg Scale, s9\n\tv_mul_f32_e32 v7, Scale, pair[1]\n";
  const std::string plain =
      "v_mad_f32 v4, -|v7|, s3, v8\nds_read_b64 v[4:5], v6 offset:8\nv_mul_f32 v7, s9, v5\n";
  CHECK(assembled(named, as::OutputFormat::raw) == assembled(plain, as::OutputFormat::raw));
  for (const as::OutputFormat format : {as::OutputFormat::obj, as::OutputFormat::hsaco})
    CHECK_THAT(check_comes_back(assembled(named, format)), Catch::Contains(named));
}

TEST_CASE("compiled objects come back, and run after an edit") {
  const std::pair<std::string, std::vector<std::string>> builds[] = {
      {"gfx600", {"-O2"}},
      {"gfx701", {"-O0", "-g"}},
      {"gfx802", {"-O2", "-mcode-object-version=4"}},
      {"gfx900", {"-O2", "-mllvm", "-amdgpu-s-branch-bits=4"}},  // Long branches use s_getpc_b64.
      {"gfx906", {"-O2", "-ffunction-sections", "-fdata-sections"}},
      {"gfx908", {"-O2"}},
      {"gfx90a", {"-O2", "-mtgsplit"}},
      {"gfx942", {"-O0", "-g"}},
      {"gfx950", {"-O2"}},
  };
  for (auto [target, options] : builds) {
    INFO(target);
    options.emplace_back("-c");
    const std::string llvm = target < "gfx908" ? "19" : "22";
    const Bytes object = compiled(target, options, llvm);
    for (const Bytes& file : {object, linked({object})}) {
      const std::string text = check_comes_back(file);
      CHECK_THAT(text, Catch::Contains(".amdhsa_kernel calls\n") && Catch::Contains(".name: calls\n"));
      check_runs_after_editing(text, target);
    }
    check_same(object,
               made_by({"llvm-mc-" + llvm, "-triple=amdgcn-amd-amdhsa", "-mcpu=" + target, "-filetype=obj"},
                       object_listing(object)));
  }
}

TEST_CASE("what gcnas makes comes back") {
  std::set<std::filesystem::path> sources = {source_path("tests/asm/listing/oddities.s")};
  for (const auto& entry : std::filesystem::directory_iterator(source_path("samples"))) {
    if (entry.path().extension() == ".s") sources.insert(entry.path());
  }
  for (const std::filesystem::path& source : sources) {
    for (const as::OutputFormat format : {as::OutputFormat::hsaco, as::OutputFormat::obj}) {
      INFO(source << (format == as::OutputFormat::obj ? " with -c" : ""));
      const as::Assembly assembly = as::assemble_file(source, {.format = format});
      if (!assembly.succeeded()) FAIL(render(assembly.diagnostics));
      const std::string text = check_comes_back(assembly.bytes);
      CHECK_THAT(text, !Catch::Contains("@note"));
    }
  }
}

TEST_CASE("symbols outside any section are declared") {
  const std::string text =
      check_comes_back(assembled(".amdgpu_lds tile, 64, 16\n .weak maybe\n .globl answer\n .set answer, 42\n"
                                 "s_mov_b32 s0, tile@abs32@lo\n s_mov_b32 s1, maybe@gotpcrel32@lo+4",
                                 as::OutputFormat::obj));
  for (const char* line : {".amdgpu_lds tile, 64, 16", ".weak maybe", ".set answer, 0x2a"}) {
    CHECK_THAT(text, Catch::Contains(line));
  }
}

TEST_CASE("local symbols of one name are told apart") {
  const Bytes object = assembled("helper: s_branch helper\n .L_0: s_endpgm", as::OutputFormat::obj);
  const Bytes file = linked({object, object});
  const std::string text = object_listing(file);
  CHECK_THAT(text, Catch::Contains("helper:\n\ts_branch helper\n") &&
                       Catch::Contains("helper.2:\n\ts_branch helper.2\n"));
  CHECK(essence(assembled(text, as::OutputFormat::hsaco))[".text"] == essence(file)[".text"]);
}

}  // namespace
}  // namespace gcn::test
