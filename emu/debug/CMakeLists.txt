find_program(RE2C re2c REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)

add_custom_command(OUTPUT lexer.cpp
                   COMMAND ${RE2C} -o lexer.cpp ${CMAKE_CURRENT_SOURCE_DIR}/expr/lexer.re
                   DEPENDS expr/lexer.re)

# All that the terminal and the Debug Adapter Protocol share.
gcn_layer(gcn_debug
  SOURCES dwarf/debug_info.cpp dwarf/location.cpp dwarf/reader.cpp dwarf/type_reader.cpp
          expr/arithmetic.cpp expr/evaluate.cpp expr/format.cpp expr/parser.cpp expr/type.cpp expr/value.cpp
          ${CMAKE_CURRENT_BINARY_DIR}/lexer.cpp
          replay/checker_gate.cpp replay/checkpoints.cpp replay/timeline.cpp
          replay/undo_log.cpp
          session/breakpoint.cpp session/debuggee.cpp session/debugger.cpp session/frames.cpp session/named_memory.cpp
          session/reading.cpp
          session/registers.cpp session/session.cpp session/session_breakpoints.cpp session/session_values.cpp
          session/stale_locations.cpp session/stepping.cpp session/storage.cpp session/symbols.cpp session/travel_backwards.cpp
          session/travel_forwards.cpp session/triggers.cpp session/wave_environment.cpp
  PUBLIC gcn_analysis gcn_runtime
  PRIVATE PkgConfig::libdw)

pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)

gcn_layer(gcn_debug_terminal
  SOURCES terminal/breaking.cpp terminal/changes.cpp terminal/code.cpp terminal/command_table.cpp
          terminal/data.cpp terminal/examine.cpp terminal/instruction_help.cpp terminal/interpreter.cpp terminal/lds_view.cpp
          terminal/line_editor.cpp terminal/machine.cpp terminal/matrix_view.cpp terminal/running.cpp
          terminal/terminal.cpp terminal/views.cpp
  PUBLIC gcn_debug
  PRIVATE gcn_meanings PkgConfig::libedit)

add_subdirectory(dap)
