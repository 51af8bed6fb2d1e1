#pragma once

#include <map>
#include <string>
#include <vector>

#include "asm/emit/kernels.hpp"
#include "asm/emit/metadata_packer.hpp"
#include "isa/object/metadata.hpp"

namespace gcn::as {

// The metadata notes: what the source states, completed from `.arg` lines and the kernels' descriptors, and
// compared with them.
class MetadataNotes {
 public:
  MetadataNotes(Sections& sections, SourceStack& sources, Reporter& reporter)
      : sections_(sections), sources_(sources), reporter_(reporter) {}

  // Returns its offset. It belongs to the next descriptor that ends, or to the bare snippet.
  uint32_t add_argument(isa::ArgumentMetadata argument, uint32_t alignment, const Location& location);
  // Gives the kernel the arguments so far. Returns their size.
  uint32_t claim_arguments(const Symbol& kernel);

  // The note is written at once, unless it needs what only the end of the source tells. Throws
  // isa::YamlError.
  void add_block(std::string yaml, SourceLine origin);
  void report(const isa::YamlError& error, SourceLine origin);
  // After the kernels are finished.
  void finish(const Kernels& kernels, const isa::TargetId& id, unsigned version);

 private:
  struct Arguments {
    std::vector<isa::ArgumentMetadata> list;
    uint32_t size = 0;
    uint32_t alignment = 1;
    Location location;  // Of the last.
    bool is_in_a_block = false;
  };
  struct YamlBlock {
    std::string yaml;  // Empty once the note is written.
    SourceLine origin;
    std::vector<StatedKernel> kernels;
  };

  Arguments* arguments_of(const KernelDraft& kernel);
  MetadataValues values_for(const KernelDraft& kernel, const StatedKernel& stated, const isa::TargetId& id);
  void compare(const KernelDraft& kernel, const StatedKernel& stated, const YamlBlock& block);
  void write(std::string_view packed);
  Location locate(SourceLine origin, size_t line, size_t column);

  Sections& sections_;
  SourceStack& sources_;
  Reporter& reporter_;
  Arguments unclaimed_;
  std::map<const Symbol*, Arguments> by_kernel_;
  std::vector<YamlBlock> blocks_;
};

}  // namespace gcn::as
