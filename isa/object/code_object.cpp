#include "isa/object/code_object.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "isa/object/version2.hpp"
#include "isa/support/error.hpp"

namespace gcn::isa {
namespace {

constexpr unsigned kGotSlotSize = 8;

template <typename Named>
const Named* find_named(const std::vector<Named>& items, std::string_view name) {
  const auto found = std::find_if(items.begin(), items.end(), [&](auto& item) { return item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

// Null unless loaded sections hold all these bytes.
const uint8_t* loaded_bytes(const ElfFile& elf, uint64_t address, uint64_t size) {
  for (const ElfSection& section : elf.sections) {
    const uint64_t offset = address - section.address;
    if (section.is_loaded() && section.contains(address) && offset + size <= elf.content(section).size()) {
      return &elf.content(section)[offset];
    }
  }
  return nullptr;
}

Metadata metadata_in(const ElfNote& note) try {
  if (note.type == kMetadataNoteType && note.owner == "AMDGPU") return decode_metadata(note.content);
  if (note.type == v2::kMetadataNote && note.owner == v2::kNoteOwner) return v2::decode_metadata(note.text());
  return {};
} catch (const YamlError& error) {
  throw InputError(fmt::format("the metadata note is damaged in line {}: {}", error.line + 1, error.text));
}

Metadata all_metadata(const ElfFile& elf) {
  Metadata all;
  for (const ElfNote& note : elf.notes) {
    Metadata part = metadata_in(note);
    std::move(part.kernels.begin(), part.kernels.end(), std::back_inserter(all.kernels));
    std::move(part.printf_formats.begin(), part.printf_formats.end(), std::back_inserter(all.printf_formats));
  }
  return all;
}

}  // namespace

CodeObject::CodeObject(std::vector<uint8_t> bytes, std::string_view name) : name_(name) {
  try {
    elf_ = read_elf(std::move(bytes));
    read_header();
    read_layout();
    if (version_ == v2::kVersion) read_kernel_headers();
    read_symbols();
    read_kernel_descriptors();
    complete_kernels();
    register_names_ = RegisterNames(elf_);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

void CodeObject::read_header() {
  if (const Runtime runtime = runtime_of(elf_); runtime == Runtime::pal || runtime == Runtime::mesa) {
    throw InputError(
        fmt::format("this is an object for {}, not an AMDHSA code object; build it for amdgcn-amd-amdhsa",
                    runtime == Runtime::pal ? "PAL" : "Mesa"));
  }
  version_ = version_of(elf_);
  if (version_ > kNewestCodeObjectVersion) {
    throw InputError(fmt::format("code object version {} is not supported; use {} to {}", version_,
                                 kOldestCodeObjectVersion, kNewestCodeObjectVersion));
  }
  target_id_ = target_id_of(elf_);
}

void CodeObject::read_layout() {
  for (const ElfSection& section : elf_.sections) {
    if (!section.is_loaded()) continue;
    const AddressRange range{section.address, section.address + section.size};
    image_size_ = std::max(image_size_, range.end);
    if (section.size != 0 && section.is_executable()) executable_ranges_.push_back(range);
    if (section.size != 0 && section.is_writable()) writable_ranges_.push_back(range);
  }
  got_address_ = round_up(image_size_, kGotSlotSize);
  image_size_ = got_address_;
  for (const ElfRelocation& relocation : elf_.relocations) {
    if (uses_got(relocation.type)) image_size_ += kGotSlotSize;
  }
  if (image_size_ > kMaxImageSize) throw InputError("it needs more than 1 GiB of memory");
}

void CodeObject::read_symbols() {
  for (const ElfSymbol& symbol : elf_.symbols) {
    if (symbol.is_duplicate || symbol.name.empty() || symbol.type > STT_FUNC) continue;
    if (!elf_.is_in_section(symbol) || !elf_.sections[symbol.section].is_loaded()) continue;
    const Symbol::Kind kind = symbol.type == STT_FUNC     ? Symbol::Kind::function
                              : symbol.type == STT_OBJECT ? Symbol::Kind::object
                                                          : Symbol::Kind::label;
    symbols_.push_back({symbol.name, symbol.address, symbol.size, kind});
  }
  std::stable_sort(symbols_.begin(), symbols_.end(),
                   [](const Symbol& a, const Symbol& b) { return a.address < b.address; });
}

void CodeObject::read_kernel_headers() {
  for (const ElfSymbol& symbol : elf_.symbols) {
    if (symbol.is_duplicate || symbol.type != v2::kKernelSymbolType || !elf_.is_in_section(symbol)) continue;
    const uint8_t* bytes = loaded_bytes(elf_, symbol.address, v2::KernelHeader::kSize);
    if (bytes == nullptr)
      throw InputError(fmt::format("the header of the kernel {} is cut short", symbol.name));
    const KernelDescriptor descriptor = load_bytes<v2::KernelHeader>(bytes).descriptor();
    const uint64_t to_code = descriptor.entry_offset();
    if (to_code < v2::KernelHeader::kSize)
      throw InputError(fmt::format("the kernel {} does not start with an amd_kernel_code_t", symbol.name));
    kernels_.push_back({symbol.name, descriptor, symbol.address, symbol.address + to_code});
    // As in later versions, the name stands for the first instruction.
    symbols_.push_back({symbol.name, kernels_.back().entry, symbol.size - std::min(symbol.size, to_code),
                        Symbol::Kind::function});
  }
}

void CodeObject::read_kernel_descriptors() {
  const std::map<uint64_t, uint64_t> entries = unlinked_entries();
  for (const Symbol& symbol : symbols_) {
    if (!symbol.name.ends_with(kDescriptorSuffix)) continue;
    Kernel kernel{.name = symbol.name.substr(0, symbol.name.size() - kDescriptorSuffix.size()),
                  .descriptor_address = symbol.address};
    const uint8_t* bytes = loaded_bytes(elf_, symbol.address, KernelDescriptor::kSize);
    if (bytes == nullptr) throw InputError(fmt::format("the descriptor {} is cut short", symbol.name));
    kernel.descriptor = load_bytes<KernelDescriptor>(bytes);
    if (const auto entry = entries.find(symbol.address); entry != entries.end()) {
      store_bytes(&kernel.descriptor.bytes[KernelDescriptor::kEntryOffsetByte], entry->second);
    }
    kernel.entry = symbol.address + kernel.descriptor.entry_offset();
    kernels_.push_back(std::move(kernel));
  }
}

void CodeObject::complete_kernels() {
  Metadata metadata = all_metadata(elf_);
  printf_formats_ = std::move(metadata.printf_formats);
  std::map<std::string_view, const KernelMetadata*> by_symbol;
  for (const KernelMetadata& kernel : metadata.kernels) by_symbol.emplace(kernel.symbol, &kernel);
  for (Kernel& kernel : kernels_) {
    const auto holds_entry = [&](const AddressRange& range) { return range.contains(kernel.entry); };
    if (kernel.entry % 4 != 0 || std::ranges::none_of(executable_ranges_, holds_entry))
      throw InputError(fmt::format("the kernel {} does not start at an instruction", kernel.name));
    const std::string symbol = kernel.name + std::string(version_ == v2::kVersion ? "" : kDescriptorSuffix);
    if (const auto found = by_symbol.find(symbol); found != by_symbol.end()) kernel.metadata = *found->second;
  }
}

std::map<uint64_t, uint64_t> CodeObject::unlinked_entries() const {
  std::map<uint64_t, uint64_t> entries;
  for (const ElfRelocation& relocation : elf_.relocations) {
    const ElfSection& section = elf_.sections[relocation.section];
    if (relocation.type != RelocationType::rel64 || !section.is_loaded()) continue;
    const uint64_t place = section.address + relocation.offset;
    entries[place - KernelDescriptor::kEntryOffsetByte] =
        elf_.symbols[relocation.symbol].address + relocation.addend - place;
  }
  return entries;
}

uint64_t CodeObject::symbol_value(const ElfSymbol& symbol, uint64_t base) const {
  if (elf_.is_in_section(symbol)) return base + symbol.address;
  if (symbol.section == SHN_ABS) return symbol.address;
  if (symbol.name.empty() || symbol.binding == STB_WEAK) return 0;
  throw InputError(fmt::format("{}: the symbol '{}' is used but not defined", name_, symbol.name));
}

std::vector<uint8_t> CodeObject::load(uint64_t base) const {
  std::vector<uint8_t> image(image_size_);
  for (const ElfSection& section : elf_.sections) {
    const std::span<const uint8_t> content = elf_.content(section);
    if (section.is_loaded()) std::copy(content.begin(), content.end(), image.data() + section.address);
  }
  uint64_t slot = got_address_;
  for (const ElfRelocation& relocation : elf_.relocations) {
    const ElfSection& section = elf_.sections[relocation.section];
    if (!section.is_loaded()) continue;
    uint64_t target = relocation.type == RelocationType::relative64
                          ? base
                          : symbol_value(elf_.symbols[relocation.symbol], base);
    if (uses_got(relocation.type)) {
      store_bytes(&image[slot], target);
      target = base + slot;
      slot += kGotSlotSize;
    }
    const uint64_t place = section.address + relocation.offset;
    apply_relocation(relocation.type, target + relocation.addend, base + place, &image[place]);
  }
  return image;
}

std::vector<uint8_t> CodeObject::debug_file() const {
  std::vector<uint8_t> file = elf_.bytes;
  for (const ElfRelocation& relocation : elf_.relocations) {
    const ElfSection& section = elf_.sections[relocation.section];
    if (section.is_loaded()) continue;
    apply_relocation(relocation.type, elf_.symbols[relocation.symbol].address + relocation.addend,
                     relocation.offset, &file[section.file_offset + relocation.offset]);
  }
  return file;
}

const Symbol* CodeObject::find_symbol(std::string_view name) const { return find_named(symbols_, name); }
const Kernel* CodeObject::find_kernel(std::string_view name) const { return find_named(kernels_, name); }

std::optional<int64_t> CodeObject::find_constant(std::string_view name) const {
  const ElfSymbol* symbol = find_named(elf_.symbols, name);
  if (symbol == nullptr || symbol->section != SHN_ABS || symbol->type == STT_FILE) return std::nullopt;
  return static_cast<int64_t>(symbol->address);
}

const Symbol* CodeObject::function_at(uint64_t address) const {
  auto symbol = std::partition_point(symbols_.begin(), symbols_.end(),
                                     [&](const Symbol& candidate) { return candidate.address <= address; });
  while (symbol != symbols_.begin()) {
    if ((--symbol)->kind != Symbol::Kind::function) continue;
    // Hand-written functions often have no .size.
    return symbol->size == 0 || address - symbol->address < symbol->size ? &*symbol : nullptr;
  }
  return nullptr;
}

}  // namespace gcn::isa
