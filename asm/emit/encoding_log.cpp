#include "asm/emit/encoding_log.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <set>

#include "isa/codec/codec.hpp"

namespace gcn::as {

void EncodingLog::show(const isa::Target& target, Sections& sections,
                       const std::vector<Relocation>& relocations,
                       const std::function<void(std::string_view)>& show_line) const {
  constexpr size_t kCommentColumn = 39;
  std::set<std::pair<SectionId, uint32_t>> unknown;
  for (const Relocation& relocation : relocations) {
    for (unsigned i = 0; i < isa::relocation_width(relocation.type); ++i) {
      unknown.emplace(relocation.place.section, relocation.place.offset + i);
    }
  }
  for (const Entry& entry : entries_) {
    const uint8_t* bytes = &sections[entry.position.section].bytes[entry.position.offset];
    std::array<uint32_t, isa::kMostInstructionWords> words{};
    std::memcpy(words.data(), bytes, entry.size);
    isa::Symbolic symbolic;
    (entry.is_branch ? symbolic.branch_target : symbolic.literal) = entry.symbolic_text;

    std::string line;
    if (const auto instruction = isa::decode(target, words)) isa::print(target, *instruction, line, symbolic);
    line = fmt::format("\t{:{}} ; encoding: [", line, kCommentColumn);
    for (unsigned i = 0; i < entry.size; ++i) {
      const bool is_unknown = unknown.contains({entry.position.section, entry.position.offset + i});
      line += is_unknown ? "A," : fmt::format("{:#04x},", bytes[i]);
    }
    line.back() = ']';
    show_line(line);
  }
}

}  // namespace gcn::as
