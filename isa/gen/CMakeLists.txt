add_executable(gcn_isa_gen main.cpp spec.cpp)
target_link_libraries(gcn_isa_gen PRIVATE fmt::fmt)
target_compile_options(gcn_isa_gen PRIVATE -O0) # Everything else waits for it.
set_target_properties(gcn_isa_gen PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(tables scalar.isa vector.isa cdna.isa matrix.isa compare.isa lds.isa memory.isa image.isa)
list(TRANSFORM tables PREPEND ${PROJECT_SOURCE_DIR}/isa/spec/ OUTPUT_VARIABLE table_paths)
add_custom_command(
  OUTPUT op.hpp operations.inc
  COMMAND gcn_isa_gen ${CMAKE_CURRENT_BINARY_DIR} ${tables}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/isa/spec
  DEPENDS gcn_isa_gen ${table_paths}
  COMMENT "Compiling the instruction tables")
add_custom_target(gcn_isa_tables DEPENDS op.hpp operations.inc)
