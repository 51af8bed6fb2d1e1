#include "isa/object/fat_binary.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <utility>

#include "isa/object/code_object.hpp"
#include "isa/object/compressed_bundle.hpp"
#include "isa/object/symbol_name.hpp"
#include "isa/support/error.hpp"
#include "isa/support/number.hpp"

namespace gcn::isa {
namespace {

constexpr size_t kMaxUnits = 65536;

// Nothing unless the bytes are an ELF file of the host's that has the section.
std::optional<std::span<const uint8_t>> hip_section_in(std::span<const uint8_t> bytes) {
  if (!looks_like_elf(bytes)) return std::nullopt;
  elf_version(EV_CURRENT);
  // libelf only reads an image whose byte order is the host's.
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      bytes.size() > EI_DATA && bytes[EI_DATA] == ELFDATA2LSB
          ? elf_memory(reinterpret_cast<char*>(const_cast<uint8_t*>(bytes.data())), bytes.size())
          : nullptr,
      elf_end);
  GElf_Ehdr file;
  GElf_Shdr names, header;
  size_t names_index = 0;
  if (gelf_getehdr(elf.get(), &file) == nullptr || file.e_machine == EM_AMDGPU ||
      elf_getshdrstrndx(elf.get(), &names_index) != 0 ||
      gelf_getshdr(elf_getscn(elf.get(), names_index), &names) == nullptr) {
    return std::nullopt;
  }
  const auto content_of = [&](const GElf_Shdr& section) {
    if (section.sh_offset > bytes.size() || section.sh_size > bytes.size() - section.sh_offset)
      throw InputError("damaged ELF file: a section runs past the end");
    return bytes.subspan(section.sh_offset, section.sh_size);
  };
  constexpr char kName[] = ".hip_fatbin";
  const std::span<const uint8_t> text = content_of(names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type == SHT_NOBITS ||
        header.sh_name + sizeof kName > text.size())
      continue;
    if (std::ranges::equal(kName, text.subspan(header.sh_name, sizeof kName))) return content_of(header);
  }
  return std::nullopt;
}

// "scan@3" as "scan" and 3. Units count from 1.
std::pair<std::string_view, std::optional<uint64_t>> cut_unit_number(std::string_view typed) {
  const size_t at = typed.rfind('@');
  if (at == typed.npos || !is_decimal(typed.substr(at + 1))) return {typed, std::nullopt};
  return {typed.substr(0, at), parse_unsigned(typed.substr(at + 1))};
}

// A library has thousands.
std::string listing_of(std::span<const std::string> symbols) {
  constexpr size_t kMostListed = 20;
  std::vector<std::string> names;
  for (const std::string& symbol : symbols.first(std::min(symbols.size(), kMostListed)))
    names.push_back(demangled(symbol));
  if (symbols.size() > kMostListed) names.push_back(fmt::format("and {} more", symbols.size() - kMostListed));
  // The names of C++ are long, and have commas of their own.
  const bool has_cpp =
      std::ranges::any_of(names, [](const std::string& name) { return name.ends_with(')'); });
  return fmt::format("{}{}", has_cpp ? "\n  " : " ", fmt::join(names, has_cpp ? "\n  " : ", "));
}

// Each unit has its own function of such a name. Others, as of a template, are the same in all.
bool is_static_symbol(std::string_view symbol) {
  const std::string name = plain_name(symbol);
  const std::string_view own = std::string_view(name).substr(0, name.find('<'));
  const std::string_view last = own.substr(own.rfind(':') + 1);
  return symbol.find("_GLOBAL__N_") != symbol.npos ||
         symbol.find(fmt::format("L{}{}", last.size(), last)) != symbol.npos;
}

}  // namespace

size_t choose_kernel(std::span<const std::string> symbols, std::string_view typed, std::string_view file) {
  if (const auto exact = std::ranges::find(symbols, typed); exact != symbols.end())
    return exact - symbols.begin();
  const std::string_view name = cut_unit_number(typed).first;
  std::vector<std::string> matches;
  std::ranges::copy_if(symbols, std::back_inserter(matches),
                       [&](const std::string& symbol) { return name.empty() || names_symbol(name, symbol); });
  // "sum" is that very function, though it names "maths::sum" too.
  const auto is_whole_name = [&](const std::string& symbol) {
    return plain_name(symbol) == name || demangled(symbol) == name;
  };
  if (std::ranges::any_of(matches, is_whole_name)) std::erase_if(matches, std::not_fn(is_whole_name));
  if (matches.size() == 1) return std::ranges::find(symbols, matches.front()) - symbols.begin();
  if (symbols.empty()) throw InputError(fmt::format("{} has no kernel", file));
  if (name.empty())
    throw InputError(
        fmt::format("{} has several kernels; choose one with --kernel:{}", file, listing_of(symbols)));
  if (matches.empty())
    throw InputError(fmt::format("{} has no kernel '{}'; it has{}", file, name, listing_of(symbols)));
  throw InputError(
      fmt::format("{} has several kernels named '{}'; choose one of{}", file, name, listing_of(matches)));
}

std::optional<FatBinary> FatBinary::open(const std::filesystem::path& path) {
  // Who reads the file next says why it cannot be read.
  std::error_code failure;
  const size_t size = path == "-" ? 0 : std::filesystem::file_size(path, failure);
  const int descriptor = failure || size == 0 ? -1 : ::open(path.c_str(), O_RDONLY | O_CLOEXEC, 0);
  if (descriptor < 0) return std::nullopt;
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (start == MAP_FAILED) return std::nullopt;
  std::shared_ptr<void> mapping(start, [size](void* pages) { munmap(pages, size); });
  std::optional<FatBinary> binary = in({static_cast<const uint8_t*>(start), size}, path.string());
  if (binary) binary->mapping_ = std::move(mapping);
  return binary;
}

std::optional<FatBinary> FatBinary::in(std::span<const uint8_t> bytes, const std::string& name) try {
  std::optional<std::span<const uint8_t>> rest = looks_like_bundle(bytes) ? bytes : hip_section_in(bytes);
  if (!rest) return std::nullopt;
  FatBinary binary;
  binary.name_ = name;
  for (;;) {
    // The linker puts zeros between the units.
    rest = std::span(std::ranges::find_if(*rest, [](uint8_t byte) { return byte != 0; }), rest->end());
    if (rest->empty()) return binary;
    require_sound_bundle(binary.bundles_.size() < kMaxUnits, fmt::format("more than {} units", kMaxUnits));
    rest = rest->subspan(binary.bundles_.emplace_back(*rest).size());
  }
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", name, error.what()));
}

std::string FatBinary::name_of(size_t unit) const {
  return bundles_.size() == 1 ? name_ : fmt::format("{} (unit {})", name_, unit + 1);
}

TargetId FatBinary::choose_target(const Target* wanted, const TargetFeatures& features) const {
  std::vector<std::string> targets;
  for (const Bundle& bundle : bundles_) std::ranges::move(bundle.targets(), std::back_inserter(targets));
  std::ranges::sort(targets);
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  if (targets.empty()) throw InputError(fmt::format("{} has no code for a GPU", name_));
  const Target* chip = wanted != nullptr ? wanted : newest_target_among(targets);
  const auto has_code = [&](const Bundle& bundle) { return bundle.has_code_for(TargetId(*chip, features)); };
  if (chip != nullptr && std::ranges::any_of(bundles_, has_code)) return TargetId(*chip, features);
  throw InputError(fmt::format("{} has no code for {}; it has code for {}", name_,
                               chip != nullptr ? TargetId(*chip, features).name() : "a GCN or CDNA chip",
                               fmt::join(targets, ", ")));
}

std::optional<std::vector<uint8_t>> FatBinary::code_object(size_t unit, const TargetId& target) const try {
  return bundles_.at(unit).code_object_for(*target.target, target.features);
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", name_of(unit), error.what()));
}

std::vector<std::string> FatBinary::kernels(size_t unit, const TargetId& target) const {
  std::optional<std::vector<uint8_t>> bytes = code_object(unit, target);
  if (!bytes) return {};
  const CodeObject object(std::move(*bytes), name_of(unit));
  std::vector<std::string> symbols;
  for (const Kernel& kernel : object.kernels()) {
    if (!kernel.metadata || (kernel.metadata->kind != "init" && kernel.metadata->kind != "fini"))
      symbols.push_back(kernel.name);
  }
  return symbols;
}

size_t FatBinary::choose_unit(const TargetId& target, std::string_view kernel) const {
  const auto [name, number] = cut_unit_number(kernel);
  if (number && (*number == 0 || *number > bundles_.size()))
    throw InputError(
        fmt::format("{} has no unit {}: it has {}, counted from 1", name_, *number, bundles_.size()));
  std::vector<std::string> symbols;
  std::map<std::string, std::vector<size_t>> units_of;
  for (size_t unit = 0; unit < bundles_.size(); ++unit) {
    if (number && *number != unit + 1) continue;
    for (const std::string& symbol : kernels(unit, target)) {
      if (!units_of.contains(symbol)) symbols.push_back(symbol);
      units_of[symbol].push_back(unit + 1);
    }
  }
  const auto is_in_first_unit = [&](const auto& entry) {
    return entry.second == units_of.begin()->second && entry.second.size() == 1;
  };
  if (name.empty() && !units_of.empty() && std::ranges::all_of(units_of, is_in_first_unit))
    return units_of.begin()->second.front() - 1;
  const std::string& symbol = symbols[choose_kernel(symbols, kernel, number ? name_of(*number - 1) : name_)];
  const std::vector<size_t>& units = units_of[symbol];
  if (units.size() > 1 && is_static_symbol(symbol)) {
    throw InputError(fmt::format("units {} of {} each have a kernel {}; choose one as in --kernel '{}@{}'",
                                 fmt::join(units, ", "), name_, demangled(symbol), plain_name(symbol),
                                 units.back()));
  }
  return units.front() - 1;
}

}  // namespace gcn::isa
