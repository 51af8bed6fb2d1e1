#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "asm/assembler.hpp"
#include "asm/emit/descriptor_settings.hpp"
#include "asm/emit/fixups.hpp"
#include "asm/emit/register_tally.hpp"

namespace gcn::as {

// An `.amdhsa_kernel` block. Its bytes are written last, when all symbols and registers are known.
struct KernelDraft {
  struct Pending {
    const DescriptorSetting* setting;
    Term value;
    Location location;
  };

  Symbol* code = nullptr;
  Symbol* descriptor_symbol = nullptr;
  Location location;
  isa::KernelDescriptor descriptor = isa::KernelDescriptor::defaults();
  RegisterRequest registers;
  std::optional<Location> vgprs_stated;  // Neither `auto` nor missing.
  std::optional<Location> sgprs_stated;
  std::optional<Location> accum_offset_stated;
  std::optional<Location> user_sgprs_stated;
  std::optional<Location> lds_stated;
  uint32_t lds_variables_size = 0;
  NextFree named;  // By its own code.
  std::vector<Pending> pending;

  // Throws SourceError if the value is out of range.
  void set(const DescriptorSetting& setting, int64_t value, const isa::TargetId& id);
  // Where the place of a setting that could have been worked out is kept. Null for the others.
  std::optional<Location>* statement_of(const DescriptorSetting& setting);
};

class Kernels {
 public:
  Kernels(Sections& sections, SymbolTable& symbols, Fixups& fixups, Reporter& reporter)
      : sections_(sections), symbols_(symbols), fixups_(fixups), reporter_(reporter) {}

  bool empty() const { return drafts_.empty(); }
  const std::deque<KernelDraft>& drafts() const { return drafts_; }

  // Returns the offset. The variable belongs to the next descriptor that ends, or to the bare snippet.
  uint32_t add_lds_variable(std::string_view name, uint32_t size, uint32_t alignment,
                            const Location& location, const isa::Target& target);
  const std::vector<LdsVariable>& lds_variables() const { return lds_variables_; }
  uint32_t unclaimed_lds_size() const { return lds_size_; }

  // Reserves the descriptor's bytes in the current section, and defines `NAME.kd`.
  void add(KernelDraft draft);
  void finish(const RegisterTally& tally, const isa::TargetId& id);

 private:
  void finish(KernelDraft& draft, NextFree own, const NextFree& shared, const isa::TargetId& id);
  void settle_lds(KernelDraft& draft);
  void settle_user_sgprs(KernelDraft& draft);
  void settle_vector_registers(KernelDraft& draft, const NextFree& named, const NextFree& needed,
                               const isa::Target& target);
  void settle_registers(KernelDraft& draft, NextFree own, const NextFree& shared, const isa::TargetId& id);
  void check_placement(const KernelDraft& draft);

  Sections& sections_;
  SymbolTable& symbols_;
  Fixups& fixups_;
  Reporter& reporter_;
  std::deque<KernelDraft> drafts_;
  std::vector<LdsVariable> lds_variables_;
  size_t claimed_variables_ = 0;
  uint32_t lds_size_ = 0;
  Location last_variable_;
};

}  // namespace gcn::as
