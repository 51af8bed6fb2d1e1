#pragma once

#include <yaml.h>

#include <string>
#include <string_view>

#include "isa/object/metadata.hpp"

namespace gcn::isa {

// libyaml's events, one at a time. What is no YAML throws YamlError.
class YamlEvents {
 public:
  static constexpr size_t kMaxDepth = 100;

  // `yaml` must outlive this.
  explicit YamlEvents(std::string_view yaml) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(
        &parser_, reinterpret_cast<const unsigned char*>(yaml.empty() ? "" : yaml.data()), yaml.size());
  }
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  ~YamlEvents() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  const yaml_event_t& event() const { return event_; }
  std::string_view scalar() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) {
      reject(parser_.problem_mark,
             std::string("this is not YAML: ") + (parser_.problem ? parser_.problem : ""));
    }
    if (event_.type == YAML_ALIAS_EVENT) reject("YAML aliases are not supported; write the value out");
    return event_.type;
  }

  // Moves to the first event of the document's root.
  void open_document() {
    advance();
    if (advance() == YAML_STREAM_END_EVENT) reject("the metadata is empty");
    advance();
  }
  void close_document() {
    advance();
    if (advance() != YAML_STREAM_END_EVENT) reject("the metadata must be one YAML document");
  }
  void limit_depth(size_t depth) const {
    if (depth > kMaxDepth) reject("this is nested more than " + std::to_string(kMaxDepth) + " deep");
  }

  [[noreturn]] static void reject(const yaml_mark_t& mark, std::string text) {
    throw YamlError{mark.line, mark.column, std::move(text)};
  }
  [[noreturn]] void reject(std::string text) const { reject(event_.start_mark, std::move(text)); }

 private:
  yaml_parser_t parser_;
  yaml_event_t event_{};
};

}  // namespace gcn::isa
