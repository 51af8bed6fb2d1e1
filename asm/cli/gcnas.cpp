#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "asm/assembler.hpp"
#include "asm/preprocessor.hpp"
#include "isa/command/target_options.hpp"
#include "isa/object/identity.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/overwrite.hpp"

namespace {

using namespace gcn;
using as::OutputFormat;

struct Request {
  as::Options options;
  std::string input;
  std::string output;
  bool format_is_stated = false;
  bool show_encoding = false;
  bool only_preprocesses = false;
  bool hides_warnings = false;
  bool warnings_are_errors = false;

  void set_format(const std::string& name) {
    if (name != "hsaco" && name != "obj" && name != "raw") {
      throw InputError(fmt::format("there is no format '{}'; there are hsaco, obj and raw", name));
    }
    const OutputFormat format = name == "obj"   ? OutputFormat::obj
                                : name == "raw" ? OutputFormat::raw
                                                : OutputFormat::hsaco;
    if (format_is_stated && format != options.format)
      throw InputError("two different formats were asked for");
    options.format = format;
    format_is_stated = true;
  }
};

std::filesystem::path default_output(const Request& request) {
  const OutputFormat format = request.options.format;
  return std::filesystem::path(request.input == "-" ? "a" : request.input)
      .filename()
      .replace_extension(format == OutputFormat::obj   ? ".o"
                         : format == OutputFormat::raw ? ".bin"
                                                       : ".hsaco");
}

void print_line(std::string_view line) {
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
}

// Returns whether there was no error.
bool show(std::vector<Diagnostic> diagnostics, const Request& request) {
  const auto is_warning = [](const Diagnostic& each) { return each.severity == Severity::warning; };
  if (request.hides_warnings) std::erase_if(diagnostics, is_warning);
  for (Diagnostic& diagnostic : diagnostics) {
    if (request.warnings_are_errors && is_warning(diagnostic)) diagnostic.severity = Severity::error;
  }
  std::fputs(render(diagnostics, wants_colour(stderr)).c_str(), stderr);
  return !has_errors(diagnostics);
}

int only_preprocess(const Request& request) {
  const as::Options& options = request.options;
  as::Preprocessed result =
      as::preprocess(read_text(request.input), request.input == "-" ? "<stdin>" : request.input,
                     options.target != nullptr ? *options.target : isa::default_target(), options);
  if (!show(std::move(result.diagnostics), request)) return 1;
  const std::string output = request.output.empty() ? "-" : request.output;
  result.files_read.emplace_back(request.input);
  refuse_to_replace(output, result.files_read);
  write_file(output, result.text);
  return 0;
}

int run(Request& request) {
  if (request.only_preprocesses) return only_preprocess(request);
  const bool only_shows = request.show_encoding && request.output.empty();
  if (only_shows && !request.format_is_stated) request.options.format = OutputFormat::obj;
  const std::filesystem::path output =
      request.output.empty() ? default_output(request) : request.output.c_str();
  if (request.show_encoding) request.options.show_encoding = print_line;
  request.options.print = print_line;

  as::Assembly assembly = as::assemble_file(request.input, request.options);
  if (!show(std::move(assembly.diagnostics), request)) return 1;
  if (only_shows) return 0;
  refuse_to_replace(output, assembly.files_read);
  write_file(output, assembly.bytes);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  Request request;
  as::Options& options = request.options;
  const Command gcnas{
      .name = "gcnas",
      .summary = "Assemble code for AMD GCN and CDNA GPUs (gfx6 to gfx950)",
      .details =
          "The syntax is that of llvm-mc. The default output is a loadable AMDHSA code object, named after "
          "FILE, which needs no linker. The exit status is 1 if the source has errors.",
      .examples = {"gcnas --mcpu gfx900 kernel.s -o kernel.hsaco", "gcnas -c -g -D TILE=16 kernel.s",
                   "echo 'v_mov_b32 v0, 1.0' | gcnas --show-encoding -"},
      .options =
          {{.names = "file",
            .value = "FILE",
            .help = "The source, or - for standard input. A .S file goes through the C preprocessor",
            .take = set_text(request.input),
            .required = true},
           target_option(options.target, options.features),
           features_option(options.features),
           {"--amdhsa-code-object-version", "N", "2 to 6; default: as the source says or implies, else 5",
            set_number(options.version, isa::kOldestCodeObjectVersion, isa::kNewestCodeObjectVersion)},
           {"-o,--output", "FILE", "Where to write, or - for standard output", set_text(request.output)},
           {"-c", "", "Write a relocatable object, as --format obj does",
            [&](const std::string&) { request.set_format("obj"); }},
           {.names = "--format",
            .value = "FORMAT",
            .help = "hsaco (loadable), obj (relocatable) or raw (code alone)",
            .take = [&](const std::string& name) { request.set_format(name); },
            .suggestions = {"hsaco", "obj", "raw"}},
           {"-g", "", "Add line information for the assembly source", set_flag(options.line_info)},
           {"-I", "DIR", "Look here for .include, .incbin and #include",
            add_text(options.include_directories), true},
           {"-D,--defsym", "NAME=VALUE", "Define a symbol, or for a .S file a macro",
            add_text(options.definitions), true},
           {"-E", "", "Only run the C preprocessor, and print its text", set_flag(request.only_preprocesses)},
           {"-w", "", "Show no warnings", set_flag(request.hides_warnings)},
           {"--Werror", "", "Treat warnings as errors; also -Werror", set_flag(request.warnings_are_errors)},
           {"--show-encoding", "", "Print each instruction with its bytes; write a file only with -o",
            set_flag(request.show_encoding)}},
      .run = [&] { return run(request); }};
  return run_command_line(gcnas, argc, argv);
}
