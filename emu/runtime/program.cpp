#include "emu/runtime/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "emu/compile/string_source.hpp"
#include "isa/codec/codec.hpp"
#include "isa/codec/register_use.hpp"
#include "isa/object/fat_binary.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

/// s[0:1] and the workgroup id; the work-item id.
constexpr uint32_t kSnippetSgprsSet = 5;
constexpr uint32_t kSnippetVgprsSet = 3;
constexpr uint32_t kSgprsOfVcc = 2;

void count_registers(const isa::RegisterList& ranges, Snippet& snippet) {
  for (const isa::RegisterRange& range : ranges) {
    const uint32_t end = range.first + range.count;
    if (range.file == isa::RegisterFile::vector && range.first >= isa::kFirstAgpr) {
      snippet.agprs = std::max(snippet.agprs, end - isa::kFirstAgpr);
    } else if (range.file == isa::RegisterFile::vector) {
      snippet.vgprs = std::max(snippet.vgprs, end);
    }
    if (range.file == isa::RegisterFile::scalar && end <= isa::kSgprCount) {
      snippet.sgprs = std::max(snippet.sgprs, end);
    }
  }
}

bool never_falls_through(isa::Op op) {
  return op == isa::Op::s_endpgm || op == isa::Op::s_branch || op == isa::Op::s_setpc_b64;
}

/// Counts the registers that the machine code names. Where the assembler has counted, that adds only
/// instructions written as `.long`, up to the first jump: the words after it may be a table.
Snippet snippet_in(const isa::CodeObject& object, const std::optional<Snippet>& assembled) {
  if (!assembled && object.executable_ranges().empty()) return {};
  Snippet snippet = assembled ? *assembled : Snippet{object.executable_ranges().front()};
  const std::vector<uint8_t> image = object.load(0);
  if (snippet.code.end > image.size()) return snippet;  // Its section is not loaded.
  std::vector<uint32_t> words((snippet.code.end - snippet.code.begin) / sizeof(uint32_t));
  if (words.empty()) return snippet;
  std::memcpy(words.data(), &image[snippet.code.begin], words.size() * sizeof(uint32_t));
  for (size_t at = 0; at < words.size();) {
    const std::optional<isa::Instruction> instruction =
        isa::decode(object.target(), std::span(words).subspan(at));
    at += instruction ? instruction->size / sizeof(uint32_t) : 1;
    if (!instruction) continue;
    const isa::RegisterUse use = isa::register_use(object.target(), *instruction);
    count_registers(use.reads, snippet);
    count_registers(use.writes, snippet);
    if (assembled && never_falls_through(instruction->op)) break;
  }
  return snippet;
}

isa::Kernel kernel_for(const Snippet& snippet, const isa::Target& target) {
  namespace kd = isa::kd;
  isa::KernelDescriptor descriptor = isa::KernelDescriptor::defaults();
  for (const isa::DescriptorField field : {kd::kKernargSegmentPtr, kd::kWorkgroupIdY, kd::kWorkgroupIdZ}) {
    descriptor.set(field, 1);
  }
  descriptor.set(kd::kUserSgprCount, descriptor.enabled_user_sgprs());
  descriptor.set(kd::kWorkitemId, kSnippetVgprsSet - 1);
  descriptor.set(kd::kGroupSegmentFixedSize, snippet.lds_bytes);
  uint32_t vector_registers = std::max(snippet.vgprs, kSnippetVgprsSet);
  if (target.agprs == isa::AgprFile::unified) {
    descriptor.set_accum_offset(snippet.agprs == 0 ? round_up(vector_registers, target.vgpr_granule)
                                                   : vector_registers);
    vector_registers = descriptor.accum_offset() + snippet.agprs;
  }
  descriptor.set_register_counts(target, std::max(vector_registers, snippet.agprs),
                                 std::max(snippet.sgprs, kSnippetSgprsSet) + kSgprsOfVcc);
  return {.descriptor = descriptor, .entry = snippet.code.begin};
}

std::string text_if_readable(const std::string& path) {
  // The path comes from the object, and may name anything, or something that is gone.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return {};
  try {
    return read_text(path);
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

Program::Program(std::vector<uint8_t> object_bytes, std::string name, AssemblyFacts assembly)
    : name_(std::move(name)),
      object_(std::move(object_bytes), name_),
      facts_(read_facts(object_.elf().bytes)) {
  facts_.locals.insert(facts_.locals.end(), assembly.locals.begin(), assembly.locals.end());
  if (assembly.source) facts_.sources.push_back(std::move(*assembly.source));
  if (!object_.kernels().empty()) return;
  const Snippet snippet = snippet_in(object_, assembly.snippet);
  if (snippet.code.begin == snippet.code.end) return;
  snippet_kernel_ = kernel_for(snippet, object_.target());
  snippet_end_ = snippet.code.end;
}

std::vector<const isa::Kernel*> Program::kernels() const {
  std::vector<const isa::Kernel*> found;
  for (const isa::Kernel& each : object_.kernels()) {
    const bool is_loaders = each.metadata && (each.metadata->kind == "init" || each.metadata->kind == "fini");
    if (!is_loaders) found.push_back(&each);
  }
  return found;
}

const isa::Kernel& Program::kernel(std::string_view name) const {
  if (is_snippet() && name.empty()) return *snippet_kernel_;
  if (is_snippet()) {
    throw InputError(
        fmt::format("{} has no kernel '{}': it is a bare snippet, with no .amdhsa_kernel", name_, name));
  }
  if (object_.kernels().empty()) throw InputError(fmt::format("{} has no kernel and no instruction", name_));
  if (const isa::Kernel* found = object_.find_kernel(name)) return *found;
  const std::vector<const isa::Kernel*> launchable = kernels();
  if (launchable.empty()) throw InputError(fmt::format("{} has only init and fini kernels", name_));
  std::vector<std::string> symbols;
  symbols.reserve(launchable.size());
  for (const isa::Kernel* each : launchable) symbols.push_back(each->name);
  return *launchable[isa::choose_kernel(symbols, name, name_)];
}

bool is_hip_kernel(const isa::Kernel& kernel) {
  if (!kernel.metadata || kernel.metadata->language.empty()) return kernel.name.starts_with("_Z");
  return kernel.name.starts_with("_Z") ||
         std::ranges::any_of(kernel.metadata->args, [](const isa::ArgumentMetadata& each) {
           return !each.is_hidden() && each.type_name.empty();
         });
}

const isa::KernelSource* Program::source_of(const isa::Kernel& kernel) const {
  if (!kernel.metadata ||
      std::ranges::any_of(kernel.metadata->args, [](const auto& each) { return !each.type_name.empty(); }))
    return nullptr;
  std::call_once(kernel_sources_read_, [this] { kernel_sources_ = isa::read_kernel_sources(object_); });
  const auto found = kernel_sources_.find(kernel.name);
  return found != kernel_sources_.end() ? &found->second : nullptr;
}

std::vector<LocalVariable> Program::locals_of(const isa::Kernel& kernel) const {
  const std::span<const LocalVariable> recorded = facts_.locals_of(kernel.name);
  std::vector<LocalVariable> locals(recorded.begin(), recorded.end());
  const isa::KernelSource* source = locals.empty() ? source_of(kernel) : nullptr;
  if (source == nullptr) return locals;
  for (const isa::SharedVariable& each : source->shared)
    locals.push_back({each.function, each.name, each.offset, each.size});
  return locals;
}

std::vector<isa::ArgumentMetadata> Program::parameters_of(const isa::Kernel& kernel) const {
  std::vector<isa::ArgumentMetadata> parameters;
  if (kernel.metadata) parameters = kernel.metadata->args;
  std::erase_if(parameters, [](const isa::ArgumentMetadata& each) { return each.is_hidden(); });
  const isa::KernelSource* source = source_of(kernel);
  if (source == nullptr || source->parameters.size() != parameters.size()) return parameters;
  for (size_t index = 0; index < parameters.size(); ++index) {
    parameters[index].name = source->parameters[index].name;
    parameters[index].type_name = source->parameters[index].type;
  }
  return parameters;
}

const std::shared_ptr<const Program>& Program::twin() const {
  if (twin_) return twin_;
  std::vector<uint8_t> bytes = build_twin_ ? std::exchange(build_twin_, nullptr)() : facts_.twin;
  if (!bytes.empty()) twin_ = std::make_shared<Program>(std::move(bytes), name_);
  return twin_;
}

const isa::LineTable& Program::lines() const {
  std::call_once(lines_read_, [this] { lines_.emplace(object_); });
  return *lines_;
}

const std::vector<std::string>& Program::source_lines(const isa::SourceFile& file) const {
  const auto [entry, is_new] = source_lines_.try_emplace(file.path);
  if (!is_new) return entry->second;
  const SourceText* kept = facts_.find_source(file.name);
  const std::string text = kept != nullptr ? kept->text : text_if_readable(file.path);
  for (std::string_view line : split(text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    entry->second.emplace_back(line);
  }
  if (entry->second.back().empty()) entry->second.pop_back();
  return entry->second;
}

const std::string& Program::openable_path(size_t file) const {
  const auto [entry, is_new] = openable_paths_.try_emplace(file);
  if (is_new) entry->second = emu::openable_path(facts_, lines().files().at(file).name);
  return entry->second;
}

std::string_view Program::source_line(const isa::LineRow& row) const {
  const std::vector<std::string>& text = source_lines(lines().files().at(row.file));
  return row.line <= text.size() ? std::string_view(text[row.line - 1]) : std::string_view();
}

}  // namespace gcn::emu
