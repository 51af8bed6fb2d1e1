#include "emu/hip/call_site.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>

namespace gcn::hip {
namespace {

/// Enough for this library's own frames, a wrapper from HIP's headers, and its caller.
using ReturnAddresses = std::array<void*, 14>;

const void* library_of(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

Dwfl_Module* module_at(Dwarf_Addr address) {
  // Only what is in the files themselves: the usual search for debug files may ask a server.
  static constexpr Dwfl_Callbacks kCallbacks{
      .find_elf = dwfl_linux_proc_find_elf,
      .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                           char**) { return -1; }};
  static Dwfl* const process = dwfl_begin(&kCallbacks);
  if (Dwfl_Module* known = dwfl_addrmodule(process, address)) return known;
  dwfl_report_begin(process);
  dwfl_linux_proc_report(process, getpid());
  dwfl_report_end(process, nullptr, nullptr);
  return dwfl_addrmodule(process, address);
}

std::optional<std::string> unless_in_library_header(const char* file, uint64_t line) {
  const std::string_view path = file != nullptr ? file : "";
  if (path.empty() || path.find("include/hip/") != path.npos || path.find("include/c++/") != path.npos)
    return std::nullopt;
  return fmt::format("at {}:{}", std::filesystem::path(path).filename().string(), line);
}

/// The line of the address, or else of the innermost call that was inlined there from the user's code.
std::optional<std::string> users_line_in(Dwarf_Die* unit, Dwarf_Addr address) {
  Dwarf_Line* const row = dwarf_getsrc_die(unit, address);
  if (int line = 0; row != nullptr && dwarf_lineno(row, &line) == 0) {
    if (auto place = unless_in_library_header(dwarf_linesrc(row, nullptr, nullptr), line)) return place;
  }
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(unit, &files, nullptr) != 0) return std::nullopt;
  std::optional<std::string> innermost;
  Dwarf_Die scope;
  for (int more = dwarf_child(unit, &scope); more == 0;) {
    if (dwarf_haspc(&scope, address) <= 0) {
      more = dwarf_siblingof(&scope, &scope);
      continue;
    }
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    if (dwarf_formudata(dwarf_attr(&scope, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(&scope, DW_AT_call_line, &attribute), &line) == 0) {
      if (auto place = unless_in_library_header(dwarf_filesrc(files, file, nullptr, nullptr), line))
        innermost = place;
    }
    more = dwarf_child(&scope, &scope);
  }
  return innermost;
}

/// Nothing for code of HIP's headers.
std::optional<std::string> describe_code_at(Dwarf_Addr address) {
  Dwfl_Module* const module = module_at(address);
  if (module == nullptr) return "";
  Dwarf_Addr bias = 0;
  // Clang writes no index of addresses, which libdw's own look-up needs.
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (dwarf_haspc(unit, address - bias) > 0) return users_line_in(unit, address - bias);
  }
  const char* const symbol = dwfl_module_addrname(module, address);
  if (symbol == nullptr)
    return "in " +
           std::filesystem::path(dwfl_module_info(module, {}, {}, {}, {}, {}, {}, {})).filename().string();
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                     std::free);
  const std::string_view name = plain ? plain.get() : symbol;
  if (name.starts_with("hipError_t hip")) return std::nullopt;
  return fmt::format("in {}", name.substr(0, name.find('(', 1)));
}

}  // namespace

const std::string& describe_call_site() {
  static std::map<ReturnAddresses, std::string> known;
  ReturnAddresses stack{};
  backtrace(stack.data(), stack.size());
  const auto [entry, is_new] = known.try_emplace(stack);
  for (size_t depth = 1; is_new && depth < stack.size() && stack[depth] != nullptr; ++depth) {
    if (library_of(stack[depth]) == library_of(&known)) continue;
    if (const auto place = describe_code_at(reinterpret_cast<Dwarf_Addr>(stack[depth]) - 1))
      return entry->second = *place;
  }
  return entry->second;
}

}  // namespace gcn::hip
