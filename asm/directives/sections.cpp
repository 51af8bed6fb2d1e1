#include "asm/directives/directive.hpp"
#include "asm/emit/section_syntax.hpp"

namespace gcn::as {
namespace {

uint64_t read_flags(Parser& parser) {
  uint64_t flags = 0;
  if (parser.at_number()) return parser.constant();
  if (parser.at('"')) {
    for (const char letter : parser.string()) {
      if (letter == 'o') {
        flags |= SHF_LINK_ORDER;
        continue;
      }
      const auto* flag = find_in(kSectionFlags, &SectionFlag::letter, letter);
      if (flag == nullptr)
        fail(parser.last(), "unknown section flag '{}'; there are a, w, x, M, S, G, R, e and o", letter);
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

void read_attributes(Pass& pass, Section& section) {
  Parser& parser = pass.parser;
  const uint64_t flags = read_flags(parser);
  section.flags |= flags & ~uint64_t{SHF_GROUP | SHF_LINK_ORDER};
  if (parser.accept(',')) section.type = read_type(parser);
  if ((flags & SHF_MERGE) != 0) {
    parser.expect(',');
    section.entry_size = parser.constant("the entry size", 1, UINT32_MAX);
  }
  if ((flags & SHF_LINK_ORDER) != 0) {
    parser.expect(',');
    section.linked_to = &pass.symbols[parser.name()];
  }
  if ((flags & SHF_GROUP) != 0) {
    parser.expect(',');
    section.group = &pass.symbols[parser.name()];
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

uint32_t read_subsection(Parser& parser) { return parser.constant("the subsection", 0, INT32_MAX); }

template <bool Pushes>
void select_section(Pass& pass) {
  Parser& parser = pass.parser;
  const std::string_view name = parser.word();
  Section wanted = Section::named(name);
  bool has_attributes = parser.accept(',');
  const bool has_subsection = Pushes && has_attributes && !parser.at('"') && !parser.at('#');
  const uint32_t subsection = has_subsection ? read_subsection(parser) : 0;
  if (has_subsection) has_attributes = parser.accept(',');
  if (Pushes) pass.sections.push();
  if (has_attributes) read_attributes(pass, wanted);
  pass.sections.select(pass.sections.find_or_add(wanted));
  const Section& section = pass.sections.current();
  if (has_attributes && (section.flags != wanted.flags || section.type != wanted.type)) {
    fail(name, "the section {} already has other flags or another type: {}", name,
         section_attributes(section.flags, section.type, section.entry_size));
  }
  if (has_subsection) pass.sections.select_subsection(subsection);
}

void select_subsection(Pass& pass) {
  pass.sections.select_subsection(pass.parser.at_end() ? 0 : read_subsection(pass.parser));
}

void select_standard_section(Pass& pass, std::string_view name) {
  pass.sections.select(name);
  if (!pass.parser.at_end()) select_subsection(pass);
}

void add_comment(Pass& pass) {
  const std::string text = pass.parser.string();
  Sections& sections = pass.sections;
  sections.push();
  sections.select(sections.find_or_add({".comment", SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, 1}));
  if (sections.here().offset == 0) sections.grow(1);
  sections.append(text);
  sections.grow(1);
  sections.pop();
}

constexpr Directive kSectionDirectives[] = {
    {".section", select_section<false>},
    {".text", [](Pass& pass) { select_standard_section(pass, ".text"); }},
    {".data", [](Pass& pass) { select_standard_section(pass, ".data"); }},
    {".data.rel.ro", [](Pass& pass) { select_standard_section(pass, ".data.rel.ro"); }},
    {".rodata", [](Pass& pass) { select_standard_section(pass, ".rodata"); }},
    {".bss", [](Pass& pass) { select_standard_section(pass, ".bss"); }},
    {".subsection", select_subsection},
    {".pushsection", select_section<true>},
    {".popsection", [](Pass& pass) { pass.sections.pop(); }},
    {".previous", [](Pass& pass) { pass.sections.select_previous(); }},
    {".ident", add_comment},
};

}  // namespace

std::span<const Directive> section_directives() { return kSectionDirectives; }

}  // namespace gcn::as
