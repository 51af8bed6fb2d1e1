#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "asm/assembler.hpp"
#include "isa/codec/target_names.hpp"
#include "isa/command/command.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace {

using namespace gcn;
using as::OutputFormat;

struct Request {
  as::Options options;
  std::string input;
  std::string output;
  bool format_is_stated = false;
  bool show_encoding = false;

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

int run(Request& request) {
  const bool only_shows = request.show_encoding && request.output.empty();
  if (only_shows && !request.format_is_stated) request.options.format = OutputFormat::obj;
  const std::filesystem::path output =
      request.output.empty() ? default_output(request) : request.output.c_str();
  std::error_code no_such_file;
  if (!only_shows && std::filesystem::is_regular_file(output, no_such_file) &&
      std::filesystem::equivalent(request.input, output, no_such_file)) {
    throw InputError(
        fmt::format("the output would replace the source '{}'; name another with -o", request.input));
  }
  if (request.show_encoding) request.options.show_encoding = print_line;
  request.options.print = print_line;

  const as::Assembly assembly = as::assemble_file(request.input, request.options);
  std::fputs(render(assembly.diagnostics, wants_colour(stderr)).c_str(), stderr);
  if (!assembly.succeeded()) return 1;
  if (!only_shows) write_file(output, assembly.bytes);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  Request request;
  as::Options& options = request.options;
  const Command gcnas{
      .name = "gcnas",
      .summary = "Assemble code for AMD GCN GPUs (gfx6 to gfx9)",
      .details =
          "The syntax is that of llvm-mc. The default output is a loadable AMDHSA code object, named after "
          "FILE, which needs no linker. The exit status is 1 if the source has errors.",
      .examples = {"gcnas --mcpu gfx900 kernel.s -o kernel.hsaco", "gcnas -c -g -D TILE=16 kernel.s",
                   "echo 'v_mov_b32 v0, 1.0' | gcnas --show-encoding -"},
      .options = {{.names = "file",
                   .value = "FILE",
                   .help = "The source, or - for standard input",
                   .take = set_text(request.input),
                   .required = true},
                  target_option([&](const std::string& name) { options.target = &isa::target_named(name); }),
                  {"-o,--output", "FILE", "Where to write, or - for standard output",
                   set_text(request.output)},
                  {"-c", "", "Write a relocatable object, as --format obj does",
                   [&](const std::string&) { request.set_format("obj"); }},
                  {.names = "--format",
                   .value = "FORMAT",
                   .help = "hsaco (loadable), obj (relocatable) or raw (code alone)",
                   .take = [&](const std::string& name) { request.set_format(name); },
                   .suggestions = {"hsaco", "obj", "raw"}},
                  {"-g", "", "Add line information for the assembly source", set_flag(options.line_info)},
                  {"-I", "DIR", "Look here for .include and .incbin", add_text(options.include_directories),
                   true},
                  {"-D,--defsym", "NAME=VALUE", "Define a symbol", add_text(options.definitions), true},
                  {"--show-encoding", "", "Print each instruction with its bytes; write a file only with -o",
                   set_flag(request.show_encoding)}},
      .run = [&] { return run(request); }};
  return run_command_line(gcnas, argc, argv);
}
