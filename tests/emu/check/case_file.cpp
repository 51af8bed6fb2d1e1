#include "tests/emu/check/case_file.hpp"

#include <algorithm>
#include <stdexcept>

#include "emu/launchfile/settings.hpp"
#include "isa/support/text.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

void take_setting(std::string_view setting, CheckCase& into) {
  const std::string_view key = setting.substr(0, setting.find('='));
  const std::string value(setting.substr(key.size() + 1));
  if (key == "on" || key == "fine-on") {
    const std::vector<std::string_view> names = split(value, ',');
    (key == "on" ? into.targets : into.fine_targets).assign(names.begin(), names.end());
    return;
  }
  const auto settings = emu::launch_settings();
  const auto known =
      std::find_if(settings.begin(), settings.end(), [&](const auto& row) { return row.key == key; });
  if (known == settings.end()) throw std::runtime_error("unknown setting " + std::string(setting));
  known->take(into.launch, value);
}

CheckCase read_heading(std::string_view heading) {
  std::vector<std::string_view> fields = split(heading, '|');
  fields.resize(4);
  CheckCase result{.title = std::string(trim(fields[0])),
                   .kind = std::string(trim(fields[2])),
                   .message = std::string(trim(fields[3]))};
  for (const std::string_view setting : split(fields[1], ' ')) {
    if (!setting.empty()) take_setting(setting, result);
  }
  return result;
}

void take_line(std::string_view line, CheckCase& into) {
  ++into.line_count;
  if (line.ends_with("<<")) {
    into.marked_lines.insert(into.line_count);
    line.remove_suffix(2);
  }
  const std::string text(line.substr(line.empty() ? 0 : 1));
  into.faulty += (line.starts_with('+') ? "" : text) + "\n";
  into.twin += (line.starts_with('-') ? "" : text) + "\n";
}

}  // namespace

CaseFile read_case_file(const std::string& name) {
  const std::string text = read_text(source_path("tests/emu/check/cases/" + name));
  CaseFile file;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("===")) {
      file.cases.push_back(read_heading(line.substr(3)));
    } else if (file.cases.empty()) {
      file.prelude += std::string(line) + "\n";
    } else {
      take_line(line, file.cases.back());
    }
  }
  return file;
}

}  // namespace gcn::test
