#include <algorithm>
#include <utility>

#include "asm/directives/directive.hpp"
#include "asm/source/comments.hpp"
#include "isa/object/code_object.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

const DescriptorSetting& setting_named(std::string_view name) {
  const std::span<const DescriptorSetting> settings = descriptor_settings();
  const auto found = std::find_if(settings.begin(), settings.end(), [&](const DescriptorSetting& setting) {
    return equals_ignoring_case(setting.name, name);
  });
  if (found != settings.end()) return *found;
  std::vector<std::string_view> names;
  for (const DescriptorSetting& setting : settings) names.push_back(setting.name);
  fail(name, "kernels of gfx6 to gfx950 have no setting '{}'{}", name, did_you_mean(name, names));
}

void read_setting(Pass& pass, OpenKernel& kernel, std::string_view name) {
  const DescriptorSetting& setting = setting_named(name);
  const size_t index = &setting - descriptor_settings().data();
  if (kernel.seen[index]) fail(name, "this kernel has set '{}' already", name);
  kernel.seen.set(index);
  if (pass.target.target->generation < setting.since) {
    fail(name, "'{}' needs {} or later, and the target is {}", name, isa::name_of(setting.since),
         pass.target.target->name);
  }
  if (!setting.exists_on(*pass.target.target)) {
    fail(name,
         "{} sets up scratch by itself, and has no '{}'; '.amdhsa_enable_private_segment 1' turns scratch on",
         pass.target.target->name, name);
  }
  Parser& parser = pass.parser;
  std::optional<Location>* statement = kernel.draft.statement_of(setting);
  if (statement != nullptr && !pass.symbols.is_defined("auto") && parser.accept_word("auto")) return;
  const Term value = parser.expression();
  if (statement != nullptr) *statement = pass.here(parser.last());
  if (value.is_constant()) {
    kernel.draft.set(setting, value.value, pass.target);
  } else {
    kernel.draft.pending.push_back({&setting, value, pass.here(parser.last())});
  }
}

void open_kernel(Pass& pass) {
  if (pass.open_kernel) fail({}, "the last '.amdhsa_kernel' has no '.end_amdhsa_kernel'");
  KernelDraft& draft = pass.open_kernel.emplace().draft;
  draft.location = pass.here();
  draft.code = &pass.symbols[pass.parser.name()];
  draft.location = pass.here(pass.parser.last());
  if (pass.version() == isa::v2::kVersion)
    fail({}, "code object version 2 has '.amd_kernel_code_t' in place of this");
}

// A kernel with `.arg` lines gets a pointer to them and their size, unless it says otherwise.
void pass_arguments(OpenKernel& kernel, uint32_t size) {
  if (size == 0) return;
  for (const auto& [name, value] :
       {std::pair{".amdhsa_kernarg_size", size}, {".amdhsa_user_sgpr_kernarg_segment_ptr", 1}}) {
    const DescriptorSetting& setting = setting_named(name);
    if (!kernel.seen[&setting - descriptor_settings().data()])
      kernel.draft.descriptor.set(setting.field, value);
  }
}

void close_kernel(Pass& pass) {
  if (!pass.open_kernel) fail({}, "there is no '.amdhsa_kernel' for this to end");
  OpenKernel kernel = *std::exchange(pass.open_kernel, std::nullopt);
  if (kernel.draft.code == nullptr) return;
  const uint32_t argument_bytes = pass.metadata.claim_arguments(*kernel.draft.code);
  // llvm-mc demands the register counts. A kernel with `.arg` lines is not meant for it, and gets 'auto'.
  for (size_t index = 0; index < descriptor_settings().size() && argument_bytes == 0; ++index) {
    const DescriptorSetting& setting = descriptor_settings()[index];
    const bool is_required = setting.role == DescriptorSetting::Role::vgprs ||
                             setting.role == DescriptorSetting::Role::sgprs ||
                             setting.role == DescriptorSetting::Role::accum_offset;
    if (is_required && setting.exists_on(*pass.target.target) && !kernel.seen[index]) {
      pass.reporter.error(std::string_view(),
                          fmt::format("the kernel needs '{}', with a count or 'auto'", setting.name));
    }
  }
  pass_arguments(kernel, argument_bytes);
  pass.kernels.add(std::move(kernel.draft));
}

// YAML knows neither the assembler's comments nor tabs, and wants its markers in the first column.
void append_as_yaml(std::string_view line, std::string& yaml) {
  constexpr size_t kTabWidth = 8;
  const std::string_view content = trim(line.substr(0, find_comment(line.data()) - line.data()));
  if (!content.empty() && content != "---" && content != "...") {
    size_t column = 0;
    for (const char* c = line.data(); c < content.data(); ++c)
      column += *c == '\t' ? kTabWidth - column % kTabWidth : 1;
    yaml.append(column, ' ').append(content);
  }
  yaml += '\n';
}

void read_metadata(Pass& pass) {
  constexpr std::string_view kClosers[] = {".end_amdgpu_metadata"};
  read_yaml_block(pass, kClosers,
                  [&](const Block& block) { pass.metadata.add_block(block.text, block.origin); });
}

constexpr Directive kKernelDirectives[] = {
    {".amdhsa_kernel", open_kernel},
    {".end_amdhsa_kernel", close_kernel},
    {".amdgpu_metadata", read_metadata},
    {".end_amdgpu_metadata", [](Pass&) { fail({}, "there is no '.amdgpu_metadata' for this to end"); }},
};

}  // namespace

void read_yaml_block(Pass& pass, std::span<const std::string_view> closers,
                     const std::function<void(const Block&)>& use) {
  pass.parser.expect_end();
  const std::optional<Block> block = read_block_of(pass, {{}, closers, append_as_yaml});
  try {
    if (block) use(*block);
  } catch (const isa::YamlError& error) {
    pass.metadata.report(error, block->origin);
  }
}

void set_in_kernel(Pass& pass, std::string_view name) {
  if (!pass.open_kernel) {
    setting_named(name);
    fail(name, "this must be between '.amdhsa_kernel' and '.end_amdhsa_kernel'");
  }
  read_setting(pass, *pass.open_kernel, name);
}

std::span<const Directive> kernel_directives() { return kKernelDirectives; }

}  // namespace gcn::as
