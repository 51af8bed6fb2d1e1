// The terminal's commands. command_table.cpp lists them with their help; each group has its own file.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emu/debug/terminal/context.hpp"

namespace gcn::debug {

using Handler = void(Context& context, const Request& request);

struct TerminalCommand {
  /// What follows the name, for completion and for refusing what would be ignored.
  enum class Takes : uint8_t { nothing, numbers, location, expression, topic, command, text };

  /// The name, then its short forms, with spaces between them.
  std::string_view names;
  /// It starts with "[/" if the command takes letters.
  std::string_view usage;
  Takes takes;
  Handler* run;
  /// The first line is a summary.
  std::string_view help;

  std::string_view name() const { return names.substr(0, names.find(' ')); }
};

struct CommandGroup {
  std::string_view title;
  std::span<const TerminalCommand> commands;
};

std::span<const CommandGroup> command_groups();
std::span<const TerminalCommand> info_topics();

/// Throws InputError if the command fails.
void execute(Context& context, std::string_view line);
/// What an empty line does after this one; empty for nothing.
std::string repetition_of(std::string_view line);

struct Completion {
  /// Where in the line the word begins that the candidates would replace.
  size_t word_begin = 0;
  std::vector<std::string> candidates;
};
Completion complete(Context& context, std::string_view line);

// interpreter.cpp
Handler info, help, source, echo, quit, detach;

// running.cpp
void move(Context& context, Motion motion, std::string_view count);
template <Motion::Kind kKind, bool kBackwards = false>
void go(Context& context, const Request& request) {
  move(context, {kKind, kBackwards}, request.text);
}
Handler run_again, start_again, advance, until;
/// Says which kernel is about to run.
void show_launch(Context& context);
void show_entry(Context& context);

// breaking.cpp
void add_breakpoint(Context& context, Breakpoint::Kind kind, bool is_temporary, std::string_view text);
template <Breakpoint::Kind kKind, bool kIsTemporary = false>
void stop_at(Context& context, const Request& request) {
  add_breakpoint(context, kKind, kIsTemporary, request.text);
}
Handler delete_breakpoints, clear_breakpoints, enable_breakpoints, disable_breakpoints, set_condition,
    ignore_hits, info_breakpoints;

// data.cpp and examine.cpp
Handler print_value, print_grid, set_value, what_is, print_type, display, undisplay, info_display, examine,
    info_locals, info_arguments;
void show_displays(Context& context);

// matrix_view.cpp
Handler print_matrix;

// code.cpp
Handler list_source, disassemble, backtrace, select_frame, frame_up, frame_down, info_line;

// machine.cpp and lds_view.cpp
Handler choose_workgroup, choose_wave, choose_lane, choose_item, info_registers, info_all_registers,
    info_waves, info_launch, info_record, info_lds;

}  // namespace gcn::debug
