#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/compile/facts.hpp"
#include "isa/object/code_object.hpp"
#include "isa/object/kernel_source.hpp"
#include "isa/object/line_table.hpp"

namespace gcn::emu {

/// What stands in for the kernel descriptor of a bare snippet.
struct Snippet {
  isa::AddressRange code;
  /// One more than the highest that it names, without VCC and the other extras.
  uint32_t vgprs = 0;
  uint32_t sgprs = 0;
  uint32_t lds_bytes = 0;
  uint32_t agprs = 0;
};

/// What the assembler knows, and the code object does not say.
struct AssemblyFacts {
  /// The `.lds` variables. A bare snippet's are under the empty name.
  std::vector<KernelLocals> locals;
  std::optional<Snippet> snippet;
  /// For a source that is in no file.
  std::optional<SourceText> source;
};

/// Going by its metadata, which clang writes without the parameters' types for HIP alone.
bool is_hip_kernel(const isa::Kernel& kernel);

/// Built code with all that is known of its source, on no device. Addresses are the code object's own.
class Program {
 public:
  /// Throws InputError if the object is damaged. One that has no kernel is a bare snippet; without
  /// `assembly.snippet`, that is all of its code.
  Program(std::vector<uint8_t> object_bytes, std::string name, AssemblyFacts assembly = {});

  /// The file that it came from, for messages.
  const std::string& name() const { return name_; }
  const isa::CodeObject& object() const { return object_; }
  const ProgramFacts& facts() const { return facts_; }

  /// The code with marks, for --check. Null unless we have built the program from OpenCL C.
  const std::shared_ptr<const Program>& twin() const;
  /// For a program that was built without its twin. `build` gives that, or nothing, when it is first wanted.
  void build_twin_with(std::function<std::vector<uint8_t>()> build) { build_twin_ = std::move(build); }

  bool is_snippet() const { return snippet_kernel_.has_value(); }
  /// Where a bare snippet ends. 0 for any other program.
  uint64_t snippet_end() const { return snippet_end_; }
  /// Those that a user can launch: all but the loader's init and fini kernels.
  std::vector<const isa::Kernel*> kernels() const;
  /// See isa::choose_kernel. A bare snippet has one, with a descriptor and no metadata.
  /// Throws InputError, naming the kernels that there are.
  const isa::Kernel& kernel(std::string_view name = {}) const;

  /// Its LDS variables whose places are known, by offset.
  std::vector<LocalVariable> locals_of(const isa::Kernel& kernel) const;
  /// The explicit ones of its metadata. Where that has no names or types, as for HIP, they come from DWARF.
  std::vector<isa::ArgumentMetadata> parameters_of(const isa::Kernel& kernel) const;

  /// These read their files at the first call. Only the first is for several threads at once.
  const isa::LineTable& lines() const;
  /// Empty if the file cannot be read.
  const std::vector<std::string>& source_lines(const isa::SourceFile& file) const;
  /// Of a file of the line table. Source that came as a string is saved for this.
  const std::string& openable_path(size_t file) const;
  std::string_view source_line(const isa::LineRow& row) const;

 private:
  /// Null unless it was written in HIP and built with -g.
  const isa::KernelSource* source_of(const isa::Kernel& kernel) const;

  std::string name_;
  isa::CodeObject object_;
  ProgramFacts facts_;
  std::optional<isa::Kernel> snippet_kernel_;
  uint64_t snippet_end_ = 0;
  mutable std::function<std::vector<uint8_t>()> build_twin_;
  mutable std::shared_ptr<const Program> twin_;
  mutable std::once_flag lines_read_;
  mutable std::optional<isa::LineTable> lines_;
  mutable std::once_flag kernel_sources_read_;
  mutable std::map<std::string, isa::KernelSource> kernel_sources_;
  mutable std::map<std::string, std::vector<std::string>> source_lines_;
  mutable std::map<size_t, std::string> openable_paths_;
};

}  // namespace gcn::emu
