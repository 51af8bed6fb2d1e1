// Directives, macros and expressions, from the cases in tests/asm/cases.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>

#include "asm/assembler.hpp"
#include "isa/support/text.hpp"
#include "tests/asm/cases.hpp"
#include "tests/asm/objects.hpp"

namespace gcn::test {
namespace {

void add_included_files(const Workspace& workspace) {
  workspace.write("data.bin", "0123456789");
  workspace.write("header.inc", ".set from_header, 7\n.macro twice x\n.byte \\x, \\x\n.endm");
}

// Both assemblers must take their source, and make the same object.
void compare(const Workspace& workspace, const std::string& our_source, const std::string& their_source) {
  const ProcessResult ours = run_gcnas(workspace, our_source, {"-c", "-o", "ours.o"});
  const ProcessResult theirs = run_llvm_mc(workspace, their_source, "theirs.o");
  if (ours.status != 0 || theirs.status != 0) {
    FAIL_CHECK("gcnas: " << ours.err << "\nllvm-mc: " << theirs.err.substr(0, 600));
    return;
  }
  CHECK_THAT(differences(object_facts(workspace, "ours.o"), object_facts(workspace, "theirs.o")),
             Catch::Equals(""));
  if (our_source.find(".loc ") != std::string::npos || our_source.find(".cfi_") != std::string::npos) {
    CHECK_THAT(differences(debug_facts(workspace, "ours.o"), debug_facts(workspace, "theirs.o")),
               Catch::Equals(""));
  }
}

std::string as_windows_saves_it(const std::string& source) {
  std::string text(kByteOrderMark);
  for (const std::string_view line : split(source, '\n')) text.append(line).append(" \t\r\n");
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

// A comment such as "; error: too many" asks for a message on its line that holds those words.
std::string unmet_expectations(const std::string& source, std::vector<Diagnostic> diagnostics) {
  for (size_t i = 0; i < diagnostics.size(); ++i) {
    const std::vector<Diagnostic> notes = std::move(diagnostics[i].notes);
    diagnostics.insert(diagnostics.end(), notes.begin(), notes.end());
  }
  std::string unmet;
  unsigned number = 0;
  for (const std::string_view line : split(source, '\n')) {
    ++number;
    for (const auto& [label, severity] : {std::pair<std::string_view, Severity>{"; error: ", Severity::error},
                                          {"; warning: ", Severity::warning},
                                          {"; note: ", Severity::note}}) {
      const size_t at = line.find(label);
      if (at == line.npos) continue;
      const std::string_view words = line.substr(at + label.size());
      const auto meets = [&, wanted = severity](const Diagnostic& message) {
        return message.line == number && message.severity == wanted && message.text.find(words) != words.npos;
      };
      if (std::erase_if(diagnostics, meets) == 0) unmet += fmt::format("missing: {}\n", line);
    }
  }
  return unmet + render(diagnostics, false);
}

}  // namespace

TEST_CASE("sources give the objects that llvm-mc gives") {
  const Workspace workspace;
  add_included_files(workspace);
  for (const SourceCase& sample : read_cases("same")) {
    INFO(sample.title);
    compare(workspace, sample.source, sample.source);
    const ProcessResult variant = run_gcnas(workspace, as_windows_saves_it(sample.source), {"-c", "-o", "-"});
    const std::vector<uint8_t> bytes(variant.out.begin(), variant.out.end());
    if (variant.status != 0 || bytes != read_file(workspace / "ours.o"))
      FAIL_CHECK("with CRLF: " << variant.err);
  }
}

TEST_CASE("extensions mean what the plainer source after them means to llvm-mc") {
  constexpr std::string_view kDivider = "; is the same as\n";
  const Workspace workspace;
  for (const SourceCase& sample : read_cases("extensions")) {
    INFO(sample.title);
    const size_t at = sample.source.find(kDivider);
    compare(workspace, sample.source.substr(0, at), sample.source.substr(at));
  }
}

TEST_CASE("faulty sources get the messages that their comments ask for, and no others") {
  for (const SourceCase& sample : read_cases("messages")) {
    INFO(sample.title);
    const as::Assembly assembly = as::assemble(sample.source, "in.s");
    CHECK_THAT(unmet_expectations(sample.source, assembly.diagnostics), Catch::Equals(""));
    CHECK(assembly.bytes.empty() == (sample.source.find("; error: ") != std::string::npos));
  }
}

}  // namespace gcn::test
