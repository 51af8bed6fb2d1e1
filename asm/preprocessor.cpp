#include "asm/preprocessor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>

#include "asm/source/limits.hpp"
#include "asm/source/line_marker.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/number.hpp"
#include "isa/support/process.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

std::vector<std::string> cpp_command(std::string_view file_name, const isa::Target& target,
                                     const Options& options) {
  // Macros can grow without bound, so the system limits the work.
  std::vector<std::string> command = {"prlimit", fmt::format("--cpu={}", kMaxPreprocessorSeconds),
                                      fmt::format("--as={}", kMaxPreprocessorMemory),
                                      fmt::format("--fsize={}", kMaxExpandedBytes), "--core=0"};
  std::string name(target.name);
  std::ranges::replace(name, '-', '_');
  const std::filesystem::path directory = std::filesystem::path(file_name).parent_path();
  command.insert(command.end(),
                 {"cpp", "-x", "assembler-with-cpp", "-undef", "-nostdinc", "-fno-extended-identifiers",
                  "-fdiagnostics-plain-output", "-D__AMDGPU__", "-D__AMDGCN__",
                  "-D__AMDGCN_WAVEFRONT_SIZE__=64", fmt::format("-D__{}__", name),
                  fmt::format("-D__GFX{}__", isa::TargetId(target).version().major_number),
                  fmt::format("-D__amdgcn_processor__=\"{}\"", target.name), "-iquote",
                  directory.empty() ? "." : directory.string()});
  for (const std::string& each : options.include_directories) command.insert(command.end(), {"-I", each});
  for (const std::string& each : options.definitions) command.insert(command.end(), {"-D", each});
  return command;
}

// "k.S:3:2: error: text"
std::optional<Diagnostic> diagnostic_in(std::string_view line) {
  for (const std::string_view label : {": error: ", ": fatal error: ", ": warning: "}) {
    const size_t at = line.find(label);
    if (at == line.npos) continue;
    Diagnostic found{.severity = label == ": warning: " ? Severity::warning : Severity::error,
                     .text = std::string(line.substr(at + label.size()))};
    std::string_view place = line.substr(0, at);
    for (size_t colon = 0; (colon = place.rfind(':')) != place.npos && is_decimal(place.substr(colon + 1));) {
      found.column = std::exchange(found.line, parse_unsigned(place.substr(colon + 1)));
      place = place.substr(0, colon);
    }
    found.file = place;
    return found;
  }
  return std::nullopt;
}

}  // namespace

Preprocessed preprocess(std::string_view source, std::string_view file_name, const isa::Target& target,
                        const Options& options) {
  // The source may be in no file, so a copy takes its name.
  std::ostringstream first_line;
  first_line << " 1 " << std::quoted(file_name) << '\n';
  const TemporaryDirectory directory;
  std::filesystem::create_directory(directory / "in");
  const std::filesystem::path copy = directory / "in/.source", output = directory / "out";
  write_file(copy, "#line" + first_line.str().append(source));
  std::vector<std::string> command = cpp_command(file_name, target, options);
  command.insert(command.end(), {copy.string(), "-o", output.string()});
  const ProcessResult ran = run_process(command, {.environment = {"LC_ALL=C"}});

  Preprocessed result;
  for (const std::string_view line : split(ran.err, '\n')) {
    if (std::optional<Diagnostic> found = diagnostic_in(line))
      result.diagnostics.push_back(std::move(*found));
  }
  if (has_errors(result.diagnostics)) return result;
  if (ran.status > 0) {
    throw InputError(
        fmt::format("{} needs the C preprocessor (package cpp), which could not run or passed its limits: {}",
                    file_name, split(ran.err, '\n').front()));
  }
  result.text = read_text(output);
  if (const size_t start = result.text.find('#' + first_line.str()); start != std::string::npos)
    result.text.erase(0, start);
  for (const std::string_view line : split(result.text, '\n')) {
    const std::optional<LineMarker> marker = LineMarker::parse(line);
    if (marker && marker->enters_file) result.files_read.emplace_back(marker->file);
  }
  return result;
}

}  // namespace gcn::as
