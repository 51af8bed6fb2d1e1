#include "asm/directives/directive.hpp"
#include "asm/emit/section_syntax.hpp"

namespace gcn::as {
namespace {

uint64_t read_flags(Parser& parser) {
  uint64_t flags = 0;
  if (parser.at_number()) return parser.constant();
  if (parser.at('"')) {
    for (const char letter : parser.string()) {
      const auto* flag = find_in(kSectionFlags, &SectionFlag::letter, letter);
      if (flag == nullptr)
        fail(parser.last(), "unknown section flag '{}'; there are a, w, x, M, S, G, R and e", letter);
      flags |= flag->bit;
    }
    return flags;
  }
  do {
    if (!parser.accept('#')) fail(parser.rest(), "expected the section's flags in quotes, such as \"ax\"");
    const auto* flag = find_in(kSectionFlags, &SectionFlag::word, parser.name());
    if (flag == nullptr) fail(parser.last(), "expected #alloc, #write, #execinstr or #exclude");
    flags |= flag->bit;
  } while (parser.accept(','));
  return flags;
}

uint32_t read_type(Parser& parser) {
  if (!parser.accept('@')) parser.accept('%');
  if (parser.at_number()) return parser.constant("the type", SHT_LOOS, UINT32_MAX);
  const auto* type = find_in(kSectionTypes, &SectionType::name, parser.name());
  if (type == nullptr) fail(parser.last(), "expected @progbits, @nobits, @note, @init_array or @fini_array");
  return type->value;
}

void read_attributes(Session& session, Section& section) {
  Parser& parser = session.parser;
  const uint64_t flags = read_flags(parser);
  section.flags |= flags & ~uint64_t{SHF_GROUP};
  if (parser.accept(',')) section.type = read_type(parser);
  if ((flags & SHF_MERGE) != 0) {
    parser.expect(',');
    section.entry_size = parser.constant("the entry size", 1, UINT32_MAX);
  }
  if ((flags & SHF_GROUP) != 0) {
    parser.expect(',');
    section.group = &session.symbols[parser.name()];
  }
  while (parser.accept(',')) {
    if (section.group != nullptr && parser.accept_word("comdat")) {
      section.is_comdat = true;
    } else if (parser.accept_word("unique")) {
      parser.expect(',');
      section.unique_id = parser.constant("the number", 0, UINT32_MAX);
    } else {
      fail(parser.rest(), "expected 'comdat' after a group, or 'unique' and a number");
    }
  }
}

void select_section(Session& session) {
  const std::string_view name = session.parser.word();
  Section wanted = Section::named(name);
  const bool has_attributes = session.parser.accept(',');
  if (has_attributes) read_attributes(session, wanted);
  session.sections.select(session.sections.find_or_add(wanted));
  const Section& section = session.sections.current();
  if (has_attributes && (section.flags != wanted.flags || section.type != wanted.type)) {
    fail(name, "the section {} already has other flags or another type: {}", name,
         section_attributes(section.flags, section.type, section.entry_size));
  }
}

void read_subsection(Session& session) {
  if (!session.parser.at_end() && session.parser.constant() != 0) {
    fail(session.parser.last(), "subsections are not supported; use a section such as .text.1");
  }
}

void select_standard_section(Session& session, std::string_view name) {
  session.sections.select(name);
  read_subsection(session);
}

void push_section(Session& session) {
  session.sections.push();
  select_section(session);
}

void add_comment(Session& session) {
  const std::string text = session.parser.string();
  Sections& sections = session.sections;
  sections.push();
  sections.select(sections.find_or_add({".comment", SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, 1}));
  if (sections.here().offset == 0) sections.grow(1);
  sections.append(text);
  sections.grow(1);
  sections.pop();
}

constexpr Directive kSectionDirectives[] = {
    {".section", select_section},
    {".text", [](Session& session) { select_standard_section(session, ".text"); }},
    {".data", [](Session& session) { select_standard_section(session, ".data"); }},
    {".rodata", [](Session& session) { select_standard_section(session, ".rodata"); }},
    {".bss", [](Session& session) { select_standard_section(session, ".bss"); }},
    {".subsection", read_subsection},
    {".pushsection", push_section},
    {".popsection", [](Session& session) { session.sections.pop(); }},
    {".previous", [](Session& session) { session.sections.select_previous(); }},
    {".ident", add_comment},
};

}  // namespace

std::span<const Directive> section_directives() { return kSectionDirectives; }

}  // namespace gcn::as
