#include "asm/directives/directive.hpp"
#include "asm/source/limits.hpp"

namespace gcn::as {
namespace {

void include(Session& session) {
  const std::filesystem::path path = find_included_file(session);
  session.finish_line();
  session.sources.push_file(path);
}

template <Severity Level>
void report_message(Session& session) {
  std::string text = session.parser.at_end() ? "the source asks for this message" : session.parser.string();
  session.reporter.report(Level, std::string_view(), std::move(text));
}

void print_message(Session& session) {
  session.printed += session.parser.string() + "\n";
  if (session.printed.size() > kMaxLineBytes)
    give_up("'.print' has written more than {} MiB", kMaxLineBytes / kMiB);
}

constexpr Directive kControlDirectives[] = {
    {".include", include},
    {".error", report_message<Severity::error>},
    {".err", report_message<Severity::error>},
    {".warning", report_message<Severity::warning>},
    {".print", print_message},
    {".abort", [](Session&) { give_up("the source stops here with '.abort'"); }},
    {".end", [](Session& session) { session.sources.stop(); }},
};

}  // namespace

std::filesystem::path find_included_file(Session& session) {
  namespace fs = std::filesystem;
  const std::string name = session.parser.string();
  // LLVM's places come first, then the one that users of C expect.
  std::vector<fs::path> candidates{name == "-" ? "./-" : name};
  for (const std::string& directory : session.options.include_directories) {
    candidates.push_back(fs::path(directory) / name);
  }
  candidates.push_back(fs::path(session.sources.file_name(session.sources.position().file)).parent_path() /
                       name);
  for (const fs::path& candidate : candidates) {
    std::error_code absent;
    if (fs::is_regular_file(candidate, absent)) return candidate;
    if (fs::exists(candidate, absent) && !fs::is_directory(candidate, absent)) {
      fail(session.parser.last(), "'{}' is not a regular file", name);
    }
  }
  fail(session.parser.last(), "cannot find the file '{}'; name its directory with -I", name);
}

std::span<const Directive> control_directives() { return kControlDirectives; }

}  // namespace gcn::as
