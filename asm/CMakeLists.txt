# Each folder is one layer; docs/architecture.md shows how they depend on each other.
add_subdirectory(sema)

find_package(BISON 3.8 REQUIRED)
find_program(RE2C re2c REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET yaml-0.1)

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/syntax)
bison_target(grammar syntax/grammar.y ${CMAKE_CURRENT_BINARY_DIR}/syntax/grammar.cpp
             DEFINES_FILE ${CMAKE_CURRENT_BINARY_DIR}/syntax/grammar.hpp)
set(generated ${BISON_grammar_OUTPUTS})
foreach(scanner macro/arguments macro/body source/comments syntax/scanner)
  get_filename_component(name ${scanner} NAME)
  add_custom_command(OUTPUT ${name}.cpp
                     COMMAND ${RE2C} --computed-gotos -I ${PROJECT_SOURCE_DIR} -o ${name}.cpp ${CMAKE_CURRENT_SOURCE_DIR}/${scanner}.re
                     DEPENDS ${scanner}.re source/common.re)
  list(APPEND generated ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endforeach()
set_source_files_properties(${generated} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-unused-function)

gcn_layer(gcn_asm
  SOURCES ${generated}
          assembler.cpp directives/conditions.cpp directives/control.cpp directives/data.cpp
          directives/debug.cpp directives/declarations.cpp directives/directive.cpp directives/kernels.cpp directives/macros.cpp
          directives/sections.cpp directives/symbols.cpp directives/targets.cpp directives/version2.cpp
          emit/call_frames.cpp
          emit/descriptor_settings.cpp emit/elf_writer.cpp emit/encoding_log.cpp emit/fixups.cpp
          emit/kernel_metadata.cpp emit/kernels.cpp emit/layout.cpp emit/line_program.cpp emit/loadable.cpp
          emit/metadata_packer.cpp emit/name_scopes.cpp emit/raw.cpp emit/register_tally.cpp emit/relocatable.cpp
          emit/sections.cpp macro/macro.cpp older_spellings.cpp pass.cpp preprocessor.cpp source/file_lines.cpp
          source/foreign_lines.cpp source/loose_yaml.cpp
          source/reporter.cpp source/source_stack.cpp statements.cpp syntax/expression.cpp
          syntax/functions.cpp syntax/operand_stack.cpp syntax/parser.cpp syntax/symbols.cpp
  PUBLIC gcn_isa gcn_object gcn_support
  PRIVATE gcn_sema PkgConfig::libelf PkgConfig::libyaml)
target_compile_definitions(gcn_asm PRIVATE MSGPACK_NO_BOOST)

add_executable(gcnas cli/gcnas.cpp)
target_link_libraries(gcnas PRIVATE gcn_asm gcn_command)

add_subdirectory(listing)
add_executable(gcndis cli/gcndis.cpp)
target_link_libraries(gcndis PRIVATE gcn_listing gcn_object gcn_command)
