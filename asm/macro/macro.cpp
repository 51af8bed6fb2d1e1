#include "asm/macro/macro.hpp"

#include <algorithm>

#include "asm/source/source_error.hpp"
#include "asm/syntax/scanner.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

constexpr size_t kMaxParameters = 1000;

bool is_one_of(std::string_view word, std::span<const std::string_view> words) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view other) { return equals_ignoring_case(word, other); });
}

// Reads `name`, `name:qualifier` or either with `=default`, and the comma after it.
void read_parameter(const char*& cursor, const char* end, MacroParameters& parameters) {
  Head head = scan_head(cursor);
  const std::string_view name = head.name;
  const bool is_qualified = head.kind == Head::Kind::label;
  if (is_qualified) head = scan_head(cursor);
  if (head.kind != Head::Kind::word && head.kind != Head::Kind::assignment) {
    fail(head.name, "expected a macro parameter, such as 'a', 'a=1', 'a:req' or 'a:vararg'");
  }
  if (is_qualified && head.name != "req" && head.name != "vararg") {
    fail(head.name, "a macro parameter can be ':req' or ':vararg', not ':{}'", head.name);
  }
  if (parameters.last_takes_rest) fail(name, "no parameter can follow a ':vararg' one");
  if (std::count(parameters.names.begin(), parameters.names.end(), name) > 0) {
    fail(name, "there is already a parameter named '{}'", name);
  }
  if (parameters.names.size() == kMaxParameters)
    fail(name, "there are more than {} parameters", kMaxParameters);
  parameters.names.emplace_back(name);
  parameters.required.push_back(is_qualified && head.name == "req");
  parameters.last_takes_rest = is_qualified && head.name == "vararg";

  cursor = std::min(skip_blanks(cursor), end);
  std::string default_text;
  if (head.kind == Head::Kind::assignment || *cursor == ',') {
    MacroArguments value(std::string_view(cursor, end));
    default_text = value.next(false).text;
    cursor = value.rest().data();
  }
  parameters.defaults.push_back(std::move(default_text));
}

}  // namespace

MacroParameters MacroParameters::parse(std::string_view text) {
  MacroParameters parameters;
  const char* end = text.data() + text.size();
  for (const char* cursor = text.data(); cursor < end;) read_parameter(cursor, end, parameters);
  return parameters;
}

std::vector<std::string> MacroParameters::bind(std::string_view macro, std::string_view arguments,
                                               const AlternateMode& alternate) const {
  std::vector<std::string> values = defaults;
  std::vector<bool> missing = required;
  bool by_keyword = false;
  size_t index = 0;
  for (MacroArguments reader(arguments, alternate); !reader.at_end(); ++index) {
    MacroArgument argument = reader.next(true);
    if (!argument.keyword.empty()) {
      by_keyword = true;
      index = std::find(names.begin(), names.end(), argument.keyword) - names.begin();
      if (index == names.size()) {
        fail(argument.keyword, "the macro '{}' has no parameter '{}'{}", macro, argument.keyword,
             did_you_mean(argument.keyword, names));
      }
    } else if (by_keyword) {
      fail(argument.onwards, "after an argument with a name, all need one");
    } else if (index >= names.size()) {
      fail(argument.onwards, "too many arguments: the macro '{}' takes {}", macro, names.size());
    }
    const bool takes_rest = last_takes_rest && index + 1 == names.size();
    if (takes_rest ? !argument.onwards.empty() : !argument.is_empty) {
      values[index] = takes_rest ? std::string(argument.onwards) : std::move(argument.text);
      missing[index] = false;
    }
    if (takes_rest) break;
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (missing[i]) fail(macro, "the macro '{}' needs a value for '{}'", macro, names[i]);
  }
  return values;
}

std::optional<Block> read_block(SourceStack& sources, const BlockSyntax& syntax) {
  Block block{.origin = {sources.position().file, sources.position().line + 1}};
  for (size_t depth = 0; sources.next_line_here();) {
    const std::string_view line = sources.line();
    const char* cursor = line.data();
    Head head = scan_head(cursor);
    const bool has_label = head.is_label();
    while (head.is_label()) head = scan_head(cursor);
    if (head.kind == Head::Kind::word && is_one_of(head.name, syntax.openers)) ++depth;
    if (head.kind == Head::Kind::word && is_one_of(head.name, syntax.closers) && depth-- == 0) {
      if (has_label) block.text.append(line.data(), head.name.data()).push_back('\n');
      return block;
    }
    syntax.append ? syntax.append(line, block.text) : block.text.append(line).push_back('\n');
  }
  return std::nullopt;
}

}  // namespace gcn::as
