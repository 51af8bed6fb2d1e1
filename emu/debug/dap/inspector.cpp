#include "emu/debug/dap/inspector.hpp"

#include "emu/debug/dap/memory.hpp"

namespace gcn::debug::dap {

std::optional<Json> Inspector::answer_at_any_time(const ClientRequest& request) {
  using Kind = ClientBreakpoints::Kind;
  const auto& [number, command, arguments] = request;
  if (command == "threads") return places.threads();
  if (command == "source") return places.source(arguments);
  if (command == "disassemble") return disassembly(session.debuggee(), places, arguments);
  if (command == "setBreakpoints") return breakpoints.replace(Kind::source, arguments);
  if (command == "setFunctionBreakpoints") return breakpoints.replace(Kind::function, arguments);
  if (command == "setInstructionBreakpoints") return breakpoints.replace(Kind::instruction, arguments);
  if (command == "setDataBreakpoints") return breakpoints.replace(Kind::data, arguments);
  return std::nullopt;
}

std::optional<Json> Inspector::answer_while_stopped(const ClientRequest& request) {
  const auto& [number, command, arguments] = request;
  if (command == "stackTrace") return places.stack_trace(arguments, first_column);
  if (command == "scopes") return variables.scopes(arguments);
  if (command == "variables") return variables.list(arguments);
  if (command == "evaluate") return variables.evaluate(arguments);
  if (command == "setVariable") return variables.assign(variables.item_named(arguments), arguments);
  if (command == "setExpression") {
    return variables.assign(
        {.expression = text_member(arguments, "expression"), .focus = places.focus_of(arguments)}, arguments);
  }
  if (command == "dataBreakpointInfo") return breakpoints.offer_to_watch(variables.item_named(arguments));
  if (command == "readMemory") return read_memory(session, places, arguments);
  if (command == "writeMemory") return write_memory(session, places, arguments);
  if (command == "completions") return console.completions(arguments, first_column);
  return std::nullopt;
}

}  // namespace gcn::debug::dap
