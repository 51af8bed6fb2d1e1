#include "emu/debug/terminal/commands.hpp"

namespace gcn::debug {
namespace {

using Takes = TerminalCommand::Takes;
using Unit = Motion::Kind;
using Trigger = Breakpoint::Kind;

// clang-format off
constexpr TerminalCommand kRunning[] = {
    {"continue c cont", "[N]", Takes::numbers, go<Unit::run>,
     "Run all waves until something stops them\nWith N, pass the next N-1 breakpoints and watchpoints. Ctrl-C stops a running kernel."},
    {"stepi si", "[N]", Takes::numbers, go<Unit::instruction>,
     "Run the wave for one instruction, and show what changed\nOther waves run only while this one waits for them."},
    {"nexti ni", "[N]", Takes::numbers, go<Unit::instruction_over_calls>, "Like stepi, but a call counts as one instruction"},
    {"step s", "[N]", Takes::numbers, go<Unit::line>,
     "Run the wave to its next source line, entering calls\nLines that none of its work-items takes are passed; with a lane chosen, those that it does not take."},
    {"next n", "[N]", Takes::numbers, go<Unit::line_over_calls>, "Like step, but over calls"},
    {"finish fin", "", Takes::nothing, go<Unit::out_of_call>, "Run until the selected frame returns"},
    {"advance", "LOCATION", Takes::location, advance, "Run until this wave reaches a location"},
    {"until u", "[LOCATION]", Takes::location, until, "Like advance; with no location, to a later line, which leaves a loop"},
    {"run r", "", Takes::nothing, run_again, "Go back to the start of the launch, and continue"},
    {"start starti", "", Takes::nothing, start_again, "Go back to the start of the launch"},
};

constexpr TerminalCommand kReversing[] = {
    {"reverse-continue rc", "[N]", Takes::numbers, go<Unit::run, true>,
     "Run backwards to the latest breakpoint, watchpoint or finding\nIt stops before the instruction: after 'watch lds[8]', before the store that wrote that word."},
    {"reverse-stepi rsi", "[N]", Takes::numbers, go<Unit::instruction, true>, "Undo the wave's last instruction"},
    {"reverse-nexti rni", "[N]", Takes::numbers, go<Unit::instruction_over_calls, true>, "Like reverse-stepi, but a call counts as one instruction"},
    {"reverse-step rs", "[N]", Takes::numbers, go<Unit::line, true>, "Go back to the start of the wave's previous source line"},
    {"reverse-next rn", "[N]", Takes::numbers, go<Unit::line_over_calls, true>, "Like reverse-step, but over calls"},
    {"reverse-finish", "", Takes::nothing, go<Unit::out_of_call, true>, "Go back to the call of the selected frame"},
    {"record", "", Takes::nothing, info_record, "History is always recorded; this says how far back it reaches"},
};

constexpr TerminalCommand kBreaking[] = {
    {"break b br", "[LOCATION] [WHO] [if EXPR]", Takes::location, stop_at<Trigger::code>,
     "Stop before a line, a function, a label or an instruction\n"
     "LOCATION is LINE, FILE:LINE, +N, -N, a name or *ADDRESS.\n"
     "WHO is any of 'workgroup X[,Y,Z]', 'wave N', 'lane N' and 'item X[,Y,Z]'.\n"
     "A condition that depends on the lane holds if it does in an active one.\n"
     "  break 12 item 70\n  break loop if v1 > 100"},
    {"tbreak tb", "[LOCATION] [WHO] [if EXPR]", Takes::location, stop_at<Trigger::code, true>, "Like break, but only once"},
    {"watch wa", "EXPR [WHO] [if EXPR]", Takes::expression, stop_at<Trigger::write>,
     "Stop when memory is written, or a register or private variable changes\n"
     "LDS is the chosen workgroup's; registers and private variables are the chosen wave's.\n"
     "  watch tile[5]\n  watch lds[64]@4\n  watch out[3] if out[3] < 0\n  watch v2"},
    {"rwatch", "EXPR [WHO] [if EXPR]", Takes::expression, stop_at<Trigger::read>, "Stop when LDS, GDS or global memory is read"},
    {"awatch", "EXPR [WHO] [if EXPR]", Takes::expression, stop_at<Trigger::access>, "Stop when LDS, GDS or global memory is read or written"},
    {"delete d", "[N...]", Takes::numbers, delete_breakpoints, "Delete breakpoints and watchpoints; with no number, all"},
    {"clear", "[LOCATION]", Takes::location, clear_breakpoints, "Delete the breakpoints at a location"},
    {"disable dis", "[N...]", Takes::numbers, disable_breakpoints, "Switch breakpoints off"},
    {"enable en", "[N...]", Takes::numbers, enable_breakpoints, "Switch breakpoints on"},
    {"condition", "N [EXPR]", Takes::expression, set_condition, "Give a breakpoint a condition, or take it away"},
    {"ignore", "N COUNT", Takes::numbers, ignore_hits, "Pass the next COUNT hits of a breakpoint"},
};

constexpr TerminalCommand kFocusing[] = {
    {"workgroup wg", "[X[,Y,Z]]", Takes::numbers, choose_workgroup, "Choose a workgroup among those that are resident"},
    {"wave thread t", "[N]", Takes::numbers, choose_wave, "Choose a wave of the workgroup"},
    {"lane", "[N|all]", Takes::numbers, choose_lane, "Choose a lane of the wave, or all of them"},
    {"item", "[X[,Y,Z]]", Takes::numbers, choose_item, "Choose a work-item by its global id"},
    {"backtrace bt where", "[N]", Takes::numbers, backtrace, "Show the wave's calls, inlined ones too"},
    {"frame f", "[N]", Takes::numbers, select_frame, "Select a frame of the backtrace"},
    {"up", "[N]", Takes::numbers, frame_up, "Select the caller's frame"},
    {"down", "[N]", Takes::numbers, frame_down, "Select the callee's frame"},
};

constexpr TerminalCommand kLooking[] = {
    {"print p inspect", "[/FORMAT] [EXPR]", Takes::expression, print_value,
     "Show the value of an expression on one line\n"
     "FORMAT is d signed, u unsigned, x hex, z padded hex, t binary, f float or c character.\n"
     "EXPR is C over source variables, registers (s9, v2, v2[LANE], s[0:1], exec, vcc, scc, m0, pc),\n"
     "lds[BYTE], gds[BYTE], argN, lane, wave, workgroup, item, get_global_id(0) and its kin, as_TYPE(),\n"
     "and earlier values ($, $3). FIRST@COUNT is an array. A variable hides a register: write $s0.\n"
     "While no lane is chosen, what differs by lane is shown for all of them."},
    {"grid", "[/FORMAT] EXPR", Takes::expression, print_grid,
     "Show an expression for all 64 lanes as a grid\nInactive lanes are dimmed, or without colour in parentheses."},
    {"matrix", "A|B|C|D|REGISTER", Takes::text, print_matrix,
     "Show registers as the matrix that a matrix instruction takes them for\n"
     "It is the nearest such instruction of the function, or the nearest that uses the register.\n"
     "  matrix A\n  matrix a[0:15]"},
    {"x", "[/COUNT FORMAT SIZE] [ADDRESS]", Takes::expression, examine,
     "Show memory\nFORMAT is as for print, or i for instructions, or s for a string. SIZE is b, h, w or g: 1, 2, 4 or 8 bytes.\n"
     "A pointer knows its address space. A plain number below the size of the chip's LDS is an address there.\n"
     "  x/8fw tile\n  x/4x lds[64]\n  x/3i pc"},
    {"set", "[var] TARGET = EXPR", Takes::expression, set_value,
     "Change a variable, a register or memory\nIt applies to the chosen lane, or else to all. Going back undoes it, and going forward does it again."},
    {"display disp", "[/FORMAT] [EXPR]", Takes::expression, display, "Show an expression at every stop"},
    {"undisplay", "[N...]", Takes::numbers, undisplay, "Stop showing expressions; with no number, all"},
    {"whatis", "EXPR", Takes::expression, what_is, "Name the type of an expression"},
    {"ptype pt", "EXPR", Takes::expression, print_type, "Show the type of an expression with its members"},
    {"list l", "[LOCATION|FIRST,LAST|-]", Takes::location, list_source, "Show source lines"},
    {"disassemble disas", "[/s] [LOCATION|FIRST,END]", Takes::location, disassemble, "Show the instructions of a function; /s adds its source"},
    {"info i", "TOPIC", Takes::topic, info, "Show registers, waves, LDS, variables or breakpoints"},
};

constexpr TerminalCommand kSupporting[] = {
    {"help h", "[COMMAND|MNEMONIC]", Takes::command, help, "List the commands, or explain a command or an instruction"},
    {"source", "FILE", Takes::text, source, "Run the commands in a file"},
    {"echo", "TEXT", Takes::text, echo, "Print a line of text"},
    {"detach", "", Takes::nothing, detach, "Let this launch and all later ones run without the debugger"},
    {"quit q exit kill", "", Takes::nothing, quit, "Leave the debugger, and end the program"},
};

constexpr TerminalCommand kTopics[] = {
    {"registers r", "[/FORMAT] [NAME...]", Takes::expression, info_registers, "The wave's registers; a VGPR that is named, as a grid of lanes"},
    {"all-registers", "[/FORMAT]", Takes::nothing, info_all_registers, "The same, with a grid for every VGPR"},
    {"waves threads w", "[all]", Takes::numbers, info_waves, "Where each wave is, and who waits for whom at a barrier"},
    {"lds", "", Takes::nothing, info_lds, "The compute unit's pool, its windows, M0's limit and the variables"},
    {"locals", "", Takes::nothing, info_locals, "The variables of the selected frame"},
    {"args", "", Takes::nothing, info_arguments, "The parameters of the selected frame"},
    {"breakpoints b watchpoints", "", Takes::nothing, info_breakpoints, "Breakpoints and watchpoints"},
    {"display", "", Takes::nothing, info_display, "The expressions that are shown at every stop"},
    {"line", "[LOCATION]", Takes::location, info_line, "Where the code of a line is"},
    {"launch program", "", Takes::nothing, info_launch, "The kernel, its grid and its arguments"},
    {"record", "", Takes::nothing, info_record, "How far back history reaches, and the memory that it takes"},
};

constexpr CommandGroup kGroups[] = {
    {"Running", kRunning},        {"Running backwards", kReversing}, {"Stopping", kBreaking},
    {"Choosing", kFocusing},      {"Looking", kLooking},             {"Other", kSupporting},
};
// clang-format on

}  // namespace

std::span<const CommandGroup> command_groups() { return kGroups; }
std::span<const TerminalCommand> info_topics() { return kTopics; }

}  // namespace gcn::debug
