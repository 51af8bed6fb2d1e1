#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/codec/target.hpp"
#include "isa/object/descriptor.hpp"
#include "isa/object/elf_file.hpp"
#include "isa/object/identity.hpp"
#include "isa/object/metadata.hpp"
#include "isa/object/register_names.hpp"

// All addresses here are the object's own, as llvm-objdump shows them: offsets into the loaded image.
namespace gcn::isa {

inline constexpr std::string_view kDescriptorSuffix = ".kd";

struct AddressRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool contains(uint64_t address) const { return address >= begin && address < end; }
};

struct Symbol {
  enum class Kind : uint8_t { function, object, label };

  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
  Kind kind = Kind::label;
};

struct Kernel {
  std::string name;
  KernelDescriptor descriptor;
  uint64_t descriptor_address = 0;         // In version 2, that of the header.
  uint64_t entry = 0;                      // Inside an executable range.
  std::optional<KernelMetadata> metadata;  // Hand-written kernels may have none.
};

// An AMDHSA code object of version 2 to 6, linked or relocatable.
class CodeObject {
 public:
  // Throws InputError, naming `name`, if the bytes are damaged or are something else.
  CodeObject(std::vector<uint8_t> bytes, std::string_view name);

  const Target& target() const { return *target_id_.target; }
  const TargetId& target_id() const { return target_id_; }
  unsigned version() const { return version_; }

  uint64_t image_size() const { return image_size_; }
  // What memory holds when the object is loaded at `base`. Throws InputError if its code or data need
  // a symbol that it does not define.
  std::vector<uint8_t> load(uint64_t base) const;
  const std::vector<AddressRange>& executable_ranges() const { return executable_ranges_; }
  const std::vector<AddressRange>& writable_ranges() const { return writable_ranges_; }

  // The defined ones, by address.
  const std::vector<Symbol>& symbols() const { return symbols_; }
  const Symbol* find_symbol(std::string_view name) const;
  const Symbol* function_at(uint64_t address) const;
  // The last value that `.set` gave to the name.
  std::optional<int64_t> find_constant(std::string_view name) const;
  const RegisterNames& register_names() const { return register_names_; }

  const std::vector<Kernel>& kernels() const { return kernels_; }
  const Kernel* find_kernel(std::string_view name) const;
  const std::vector<std::string>& printf_formats() const { return printf_formats_; }

  const ElfFile& elf() const { return elf_; }
  // A copy of the file for libdw, in which the debug sections hold final addresses.
  std::vector<uint8_t> debug_file() const;

 private:
  void read_header();
  void read_layout();
  void read_symbols();
  void read_kernel_headers();
  void read_kernel_descriptors();
  void complete_kernels();
  // By descriptor address, the entry offsets that a relocatable file leaves to the linker.
  std::map<uint64_t, uint64_t> unlinked_entries() const;
  uint64_t symbol_value(const ElfSymbol& symbol, uint64_t base) const;

  ElfFile elf_;
  std::string name_;
  TargetId target_id_{default_target()};
  unsigned version_ = 0;
  uint64_t got_address_ = 0;
  uint64_t image_size_ = 0;
  std::vector<AddressRange> executable_ranges_;
  std::vector<AddressRange> writable_ranges_;
  std::vector<Symbol> symbols_;
  RegisterNames register_names_;
  std::vector<Kernel> kernels_;
  std::vector<std::string> printf_formats_;
};

}  // namespace gcn::isa
