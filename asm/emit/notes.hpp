#pragma once

#include <string_view>

#include "asm/emit/sections.hpp"

namespace gcn::as {

// To the section .note.
inline void append_note(Sections& sections, std::string_view owner, uint32_t type, std::string_view content) {
  sections.push();
  sections.select(sections.find_or_add({".note", SHT_NOTE, SHF_ALLOC}));
  sections.align(4);
  for (const size_t field : {owner.size() + 1, content.size(), size_t{type}})
    sections.append_integer(field, 4);
  sections.append(owner);
  sections.grow(1);
  sections.align(4);
  sections.append(content);
  sections.align(4);
  sections.pop();
}

}  // namespace gcn::as
