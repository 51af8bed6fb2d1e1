#include "asm/source/loose_yaml.hpp"

#include <algorithm>

#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

class YamlTightener {
 public:
  void add_line(std::string_view line) {
    size_t at = std::min(line.find_first_not_of(' '), line.size());
    text_.append(at, ' ');
    if (is_inside('{') || is_inside(kDashList)) at += mend_start(line.substr(at));
    for (; at < line.size(); ++at) {
      if (quote_ == 0 && line[at] == '#' && (at == 0 || line[at - 1] == ' ')) break;
      if (quote_ == '"' && line[at] == '\\' && at + 1 < line.size()) {
        text_ += line[at++];
      } else {
        follow(line[at]);
      }
      text_ += line[at];
    }
    text_ += '\n';
  }
  std::string take() { return std::move(text_); }

 private:
  static constexpr char kDashList = '-';

  bool is_inside(char opener) const { return quote_ == 0 && !open_.empty() && open_.back() == opener; }

  void close_dash_list() {
    if (!is_inside(kDashList)) return;
    open_.pop_back();
    text_ += last_ = ']';
  }

  // Returns how many characters it has replaced.
  size_t mend_start(std::string_view rest) {
    if (rest.starts_with("- ")) {
      text_ += last_ = is_inside(kDashList) ? ',' : '[';
      if (last_ == '[') open_ += kDashList;
      return 1;
    }
    const size_t word_end = rest.find_first_of(" :,{}[]'\"#");
    if (word_end == 0 || word_end == rest.npos || rest[word_end] != ':') return 0;
    close_dash_list();
    if (last_ != '{' && last_ != ',') text_ += last_ = ',';
    return 0;
  }

  void follow(char next) {
    if (next == ' ') return;
    // A doubled quote goes on with the string.
    const bool starts_value = std::string_view(":-,[{'").find(last_) != std::string_view::npos;
    if (quote_ != 0) {
      if (next == quote_) quote_ = 0;
    } else if (starts_value && (next == '\'' || next == '"')) {
      quote_ = next;
    } else if (starts_value && (next == '{' || next == '[')) {
      open_ += next;
    } else if (next == '}' || next == ']' || next == ',') {
      close_dash_list();
      if (next != ',' && !open_.empty()) open_.pop_back();
    }
    last_ = next;
  }

  std::string text_;
  std::string open_;  // Braces, brackets and dash lists, the innermost last.
  char last_ = ':';   // Other than a blank.
  char quote_ = 0;
};

}  // namespace

std::string tighten_yaml(std::string_view loose) {
  YamlTightener tightener;
  for (const std::string_view line : split(loose, '\n')) tightener.add_line(line);
  return tightener.take();
}

}  // namespace gcn::as
