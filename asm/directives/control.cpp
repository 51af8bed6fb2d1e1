#include "asm/directives/directive.hpp"
#include "asm/source/limits.hpp"

namespace gcn::as {
namespace {

void include(Pass& pass) {
  const std::filesystem::path path = find_included_file(pass);
  pass.finish_line();
  pass.sources.push_file(path);
}

template <Severity Level>
void report_message(Pass& pass) {
  std::string text = pass.parser.at_end() ? "the source asks for this message" : pass.parser.string();
  pass.reporter.report(Level, std::string_view(), std::move(text));
}

void print_message(Pass& pass) {
  pass.printed += pass.parser.string() + "\n";
  if (pass.printed.size() > kMaxLineBytes)
    give_up("'.print' has written more than {} MiB", kMaxLineBytes / kMiB);
}

constexpr Directive kControlDirectives[] = {
    {".include", include},
    {".error", report_message<Severity::error>},
    {".err", report_message<Severity::error>},
    {".warning", report_message<Severity::warning>},
    {".print", print_message},
    {".abort", [](Pass&) { give_up("the source stops here with '.abort'"); }},
    {".end", [](Pass& pass) { pass.sources.stop(); }},
};

}  // namespace

std::filesystem::path find_included_file(Pass& pass) {
  namespace fs = std::filesystem;
  const std::string name = pass.parser.string();
  // LLVM's places come first, then the one that users of C expect.
  std::vector<fs::path> candidates{name == "-" ? "./-" : name};
  for (const std::string& directory : pass.options.include_directories) {
    candidates.push_back(fs::path(directory) / name);
  }
  candidates.push_back(fs::path(pass.sources.file_name(pass.sources.position().file)).parent_path() / name);
  for (const fs::path& candidate : candidates) {
    std::error_code absent;
    if (fs::is_regular_file(candidate, absent)) return *pass.files_read.insert(candidate).first;
    if (fs::exists(candidate, absent) && !fs::is_directory(candidate, absent)) {
      fail(pass.parser.last(), "'{}' is not a regular file", name);
    }
  }
  fail(pass.parser.last(), "cannot find the file '{}'; name its directory with -I", name);
}

std::span<const Directive> control_directives() { return kControlDirectives; }

}  // namespace gcn::as
