// Pieces of text that several commands show.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/debug/terminal/context.hpp"

namespace gcn::debug {

/// The letters after a slash. Throws Error unless they are one format, or none.
Format parse_format(std::string_view letters);
std::vector<std::string_view> words_of(std::string_view text);

/// "a" if all are the same, "{a, b, c}" if they are few, and else "{a, b, c, d, ..., z}".
std::string abridged(const std::vector<std::string>& items);
/// Raw bits are in decimal if they are small, as counts and offsets are, and else in hexadecimal.
std::string brief_text(const Value& value);
/// On a short line. Only the lanes of `lanes` count.
std::string brief_text(const Reading& reading, emu::LaneMask lanes = emu::kAllLanes);

/// Rows of lanes. The reading must be per lane.
void show_grid(Context& context, const Reading& reading, Format format);
/// Lines up the cells. Columns are set to the left.
void show_table(Context& context, const std::vector<std::vector<std::string>>& rows);

/// "k.cl:12"
std::string line_text(const SourceLine& line);
/// "0x1c08 <reduce+8> at k.cl:12"
std::string place_text(const Symbols& symbols, uint64_t address);
/// "reduce (out=0x..., n=4) at k.cl:12"
std::string frame_text(Context& context, unsigned number);
/// "workgroup 0, wave 1, lane 5 (work-item 69)"
std::string focus_text(const Context& context);
void show_source_line(Context& context, const SourceLine& line);
void show_instruction(Context& context, const CodeLine& instruction);
/// The selected frame's source line; and its instruction, if that is asked for or the line does not show it.
void show_position(Context& context, bool with_instruction);

}  // namespace gcn::debug
