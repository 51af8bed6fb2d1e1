#include "emu/launchfile/build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "asm/assembler.hpp"
#include "isa/object/fat_binary.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

bool is_opencl_name(const std::filesystem::path& path) {
  return to_lower(path.extension().string()) == ".cl";
}

void refuse_opencl_options(const std::string& name, const BuildOptions& options) {
  if (!options.cl_options.empty())
    throw InputError(fmt::format("--cl-options is for OpenCL C, and {} is not", name));
}

AssemblyFacts facts_of(const as::Assembly& assembly) {
  AssemblyFacts facts{.snippet = Snippet{{assembly.code_begin, assembly.code_end},
                                         assembly.next_free_vgpr,
                                         assembly.next_free_sgpr,
                                         assembly.lds_size,
                                         assembly.next_free_agpr}};
  for (const as::LdsVariable& variable : assembly.lds_variables) {
    auto locals = std::find_if(facts.locals.begin(), facts.locals.end(),
                               [&](const KernelLocals& each) { return each.kernel == variable.kernel; });
    if (locals == facts.locals.end()) locals = facts.locals.insert(locals, {variable.kernel});
    locals->variables.push_back({variable.kernel, variable.name, variable.offset, variable.size});
  }
  return facts;
}

BuildResult build_assembly(std::string_view source, const std::string& name, const BuildOptions& options) {
  refuse_opencl_options(name, options);
  BuildResult result;
  as::Assembly assembly = as::assemble(
      source, name,
      {.target = options.target,
       .features = options.features,
       .line_info = true,
       .include_directories = options.include_directories,
       .definitions = options.definitions,
       .print = [&](std::string_view line) { result.messages += fmt::format("{}\n", trim(line)); }});
  result.messages += render(assembly.diagnostics, options.colour);
  result.files_read = std::move(assembly.files_read);
  if (!assembly.succeeded()) return result;
  AssemblyFacts facts = facts_of(assembly);
  facts.source = {name, std::string(source)};
  result.program = std::make_shared<Program>(std::move(assembly.bytes), name, std::move(facts));
  return result;
}

BuildResult build_opencl(std::string_view source, const std::string& name, const BuildOptions& options) {
  CompileRequest request{.source = {name, std::string(source)},
                         .options = {fmt::format("-O{}", options.optimisation), "-g"},
                         .groups = options.groups,
                         .with_twin = options.with_twin};
  for (const std::string& definition : options.definitions) request.options.push_back("-D" + definition);
  for (const std::string& directory : options.include_directories)
    request.options.push_back("-I" + directory);
  for (std::string& word : split_options(options.cl_options)) request.options.push_back(std::move(word));

  const isa::Target& target = options.target != nullptr ? *options.target : isa::default_target();
  CompileResult compiled = build_program(request, target);
  if (compiled.status == CompileResult::Status::bad_options)
    throw InputError(std::string(trim(compiled.log)));
  BuildResult result{.messages = std::move(compiled.log),
                     .files_read = {compiled.files.begin(), compiled.files.end()}};
  if (!compiled.ok()) return result;
  const auto program = std::make_shared<Program>(std::move(compiled.binary), name);
  if (!request.with_twin) {
    request.with_twin = true;
    program->build_twin_with(
        [request, target] { return read_facts(build_program(request, target).binary).twin; });
  }
  result.program = program;
  return result;
}

void refuse_source_options(const std::string& name, const BuildOptions& options) {
  refuse_opencl_options(name, options);
  if (!options.definitions.empty())
    throw InputError(fmt::format("-D is for source, and {} is a code object", name));
}

BuildResult take_from(const isa::FatBinary& binary, const BuildOptions& options) {
  const isa::TargetId target = binary.choose_target(options.target, options.features);
  const size_t unit = binary.choose_unit(target, options.kernel);
  refuse_source_options(binary.name_of(unit), options);
  return {.program = std::make_shared<Program>(*binary.code_object(unit, target), binary.name_of(unit)),
          .is_one_of_several = binary.unit_count() > 1};
}

}  // namespace

BuildResult build_source(std::string_view source, const std::string& name, const BuildOptions& options) {
  if (source.starts_with(kByteOrderMark)) source.remove_prefix(kByteOrderMark.size());
  return is_opencl_name(name) ? build_opencl(source, name, options) : build_assembly(source, name, options);
}

BuildResult build_file(const std::filesystem::path& path, const BuildOptions& options) {
  if (const auto binary = isa::FatBinary::open(path)) return take_from(*binary, options);
  std::vector<uint8_t> bytes = read_file(path);
  const std::string name = path == "-" ? "<stdin>" : path.string();
  if (const auto binary = isa::FatBinary::in(bytes, name)) return take_from(*binary, options);
  if (isa::looks_like_elf(bytes)) {
    refuse_source_options(name, options);
    auto program = std::make_shared<Program>(std::move(bytes), name);
    const isa::TargetId& built_for = program->object().target_id();
    if (built_for.features.contradicts(options.features)) {
      throw InputError(fmt::format("{} was built for {}, and cannot run on {}", name, built_for.name(),
                                   isa::TargetId(*built_for.target, options.features).name()));
    }
    return {std::move(program)};
  }
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  constexpr std::array<std::string_view, 3> kObjectExtensions = {".hsaco", ".co", ".o"};
  if (std::count(kObjectExtensions.begin(), kObjectExtensions.end(), to_lower(path.extension().string())) !=
      0) {
    throw InputError(fmt::format("{}: not a code object: it does not start as an ELF file does", name));
  }
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format("{}: neither a code object nor source text in UTF-8", name));
  }
  return build_source(text, name, options);
}

}  // namespace gcn::emu
