#include "asm/emit/kernel_metadata.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "asm/emit/notes.hpp"
#include "asm/source/limits.hpp"
#include "isa/object/elf_file.hpp"

namespace gcn::as {
namespace {

constexpr uint32_t kLeastKernargAlignment = 8;
constexpr unsigned kLargestWorkgroup = 1024;

std::string yaml_string(std::string_view text) {
  std::ostringstream yaml;
  yaml << std::quoted(text);
  return yaml.str();
}

std::string arguments_as_yaml(const std::vector<isa::ArgumentMetadata>& arguments) {
  std::string yaml;
  for (const isa::ArgumentMetadata& each : arguments) {
    yaml += fmt::format("- {{.name: {}, .offset: {}, .size: {}, .value_kind: {}", yaml_string(each.name),
                        each.offset, each.size, each.value_kind);
    if (!each.type_name.empty()) yaml += ", .type_name: " + yaml_string(each.type_name);
    if (!each.address_space.empty()) yaml += ", .address_space: " + each.address_space;
    if (each.pointee_align != 0) yaml += fmt::format(", .pointee_align: {}", each.pointee_align);
    yaml += "}\n";
  }
  return yaml;
}

// What is wrong with a number, as the rest of a sentence. Empty if nothing is.
std::string objection_to(const StatedKernel::Number& number, const KernelDraft& kernel) {
  namespace kd = isa::kd;
  const auto must_equal = [&](isa::DescriptorField field) {
    const uint32_t own = kernel.descriptor.get(field);
    return number.value == own ? "" : fmt::format("the descriptor has {}", own);
  };
  // Compilers state the registers that they use, and may allocate more. Descriptors round theirs.
  const auto must_lie_between = [&](char file, unsigned named, uint64_t allocated) -> std::string {
    if (number.value < named) return fmt::format("the kernel names {}{}", file, named - 1);
    return number.value > allocated ? fmt::format("the descriptor allocates at most {}", allocated) : "";
  };
  if (number.key == ".group_segment_fixed_size") return must_equal(kd::kGroupSegmentFixedSize);
  if (number.key == ".private_segment_fixed_size") return must_equal(kd::kPrivateSegmentFixedSize);
  if (number.key == ".kernarg_segment_size" && kernel.descriptor.get(kd::kKernargSize) != 0) {
    // Compilers round the metadata's up to a dword.
    if (round_up(kernel.descriptor.get(kd::kKernargSize), 4) != number.value)
      return must_equal(kd::kKernargSize);
  }
  if (number.key == ".vgpr_count")
    return must_lie_between('v', kernel.named.vgpr, round_up(std::max(kernel.registers.vgprs, 1U), 8));
  if (number.key == ".sgpr_count")
    return must_lie_between('s', kernel.named.sgpr, round_up(kernel.descriptor.sgpr_count(), 16));
  return "";
}

}  // namespace

uint32_t MetadataNotes::add_argument(isa::ArgumentMetadata argument, uint32_t alignment,
                                     const Location& location) {
  if (std::ranges::count(unclaimed_.list, argument.name, &isa::ArgumentMetadata::name) != 0) {
    fail({},
         "there is an argument '{}' already; end one kernel's '.amdhsa_kernel' block before the next one's "
         "arguments",
         argument.name);
  }
  const uint32_t offset = argument.offset = round_up(unclaimed_.size, alignment);
  if (offset + argument.size > kMaxKernargBytes)
    give_up("the arguments take more than {} bytes", kMaxKernargBytes);
  unclaimed_.size = offset + argument.size;
  unclaimed_.alignment = std::max(unclaimed_.alignment, alignment);
  unclaimed_.location = location;
  unclaimed_.list.push_back(std::move(argument));
  return offset;
}

uint32_t MetadataNotes::claim_arguments(const Symbol& kernel) {
  return unclaimed_.list.empty() ? 0 : (by_kernel_[&kernel] = std::exchange(unclaimed_, {})).size;
}

void MetadataNotes::write(std::string_view packed) {
  append_note(sections_, "AMDGPU", isa::kMetadataNoteType, packed);
}

void MetadataNotes::add_block(std::string yaml, SourceLine origin) {
  PackedMetadata packed = pack_metadata(yaml);
  const bool must_wait = packed.needs_defaults || !by_kernel_.empty() || !unclaimed_.list.empty();
  if (!must_wait) write(packed.bytes);
  blocks_.push_back({must_wait ? std::move(yaml) : "", origin, std::move(packed.kernels)});
}

Location MetadataNotes::locate(SourceLine origin, size_t line, size_t column) {
  return sources_.locate(SourceLine{origin.file, static_cast<uint32_t>(origin.line + line)}, column + 1);
}

void MetadataNotes::report(const isa::YamlError& error, SourceLine origin) {
  reporter_.error(locate(origin, error.line, error.column), error.text);
}

MetadataNotes::Arguments* MetadataNotes::arguments_of(const KernelDraft& kernel) {
  const auto found = by_kernel_.find(kernel.code);
  return found == by_kernel_.end() ? nullptr : &found->second;
}

MetadataValues MetadataNotes::values_for(const KernelDraft& kernel, const StatedKernel& stated,
                                         const isa::TargetId& id) {
  const isa::KernelDescriptor& descriptor = kernel.descriptor;
  const Arguments* arguments = arguments_of(kernel);
  const uint64_t arguments_end = stated.arguments_end.value_or(arguments != nullptr ? arguments->size : 0);
  MetadataValues values = {
      {".name", yaml_string(kernel.code->name)},
      {".symbol", yaml_string(kernel.descriptor_symbol->name)},
      {".kernarg_segment_size",
       std::to_string(std::max<uint64_t>(descriptor.get(isa::kd::kKernargSize), arguments_end))},
      {".kernarg_segment_align",
       std::to_string(std::max(kLeastKernargAlignment, arguments != nullptr ? arguments->alignment : 0))},
      {".group_segment_fixed_size", std::to_string(descriptor.get(isa::kd::kGroupSegmentFixedSize))},
      {".private_segment_fixed_size", std::to_string(descriptor.get(isa::kd::kPrivateSegmentFixedSize))},
      {".wavefront_size", "64"},
      {".sgpr_count", std::to_string(kernel.registers.sgprs + kernel.registers.extra_sgprs(id))},
      {".vgpr_count", std::to_string(kernel.registers.vgprs)},
      {".max_flat_workgroup_size", std::to_string(kLargestWorkgroup)}};
  if (arguments != nullptr) values[".args"] = arguments_as_yaml(arguments->list);
  return values;
}

void MetadataNotes::compare(const KernelDraft& kernel, const StatedKernel& stated, const YamlBlock& block) {
  for (const StatedKernel::Number& number : stated.numbers) {
    const std::string objection = objection_to(number, kernel);
    if (objection.empty()) continue;
    reporter_.warning(locate(block.origin, number.line, number.column),
                      fmt::format("{} is {}, but {}; leave the key out to have it filled in", number.key,
                                  number.value, objection));
  }
  Arguments* arguments = arguments_of(kernel);
  if (arguments == nullptr) return;
  arguments->is_in_a_block = true;
  if (stated.arguments_end) {
    reporter_.error(arguments->location, "the metadata has '.args' for this kernel too; keep one of the two");
  } else if (block.yaml.empty()) {
    reporter_.error(arguments->location,
                    "'.arg' lines must come before the '.amdgpu_metadata' of their kernel");
  }
}

void MetadataNotes::finish(const Kernels& kernels, const isa::TargetId& id, unsigned version) {
  if (!kernels.empty() && !unclaimed_.list.empty())
    reporter_.error(unclaimed_.location,
                    "this belongs to no kernel; put it before or in an '.amdhsa_kernel' block");
  std::unordered_map<std::string_view, const KernelDraft*> by_symbol;
  for (const KernelDraft& kernel : kernels.drafts())
    by_symbol.emplace(kernel.descriptor_symbol->name, &kernel);
  // Code object version 3 has metadata of version 1.0, and from 5 on it is 1.2.
  const MetadataDefaults defaults{
      {{"amdhsa.version", fmt::format("[1, {}]", std::clamp(version, 3U, 5U) - 3)}},
      [&](const StatedKernel& stated) {
        const auto found = by_symbol.find(stated.symbol);
        return found == by_symbol.end() ? MetadataValues() : values_for(*found->second, stated, id);
      }};
  const auto complete = [&](const std::string& yaml, SourceLine origin) {
    try {
      write(pack_metadata(yaml, &defaults).bytes);
    } catch (const isa::YamlError& error) {
      report(error, origin);
    }
  };
  for (const YamlBlock& block : blocks_) {
    if (!block.yaml.empty()) complete(block.yaml, block.origin);
    for (const StatedKernel& stated : block.kernels) {
      if (const auto found = by_symbol.find(stated.symbol); found != by_symbol.end())
        compare(*found->second, stated, block);
    }
  }
  std::string unlisted;
  for (const KernelDraft& kernel : kernels.drafts()) {
    const Arguments* arguments = arguments_of(kernel);
    if (arguments != nullptr && !arguments->is_in_a_block)
      unlisted += fmt::format("- .name: {}\n", yaml_string(kernel.code->name));
  }
  if (!unlisted.empty()) complete("amdhsa.kernels:\n" + unlisted, {});
}

}  // namespace gcn::as
