add_executable(gcn_isa_reference main.cpp)
target_link_libraries(gcn_isa_reference PRIVATE gcn_isa gcn_support)
target_compile_options(gcn_isa_reference PRIVATE -O0)
set_target_properties(gcn_isa_reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(update_instruction_reference
  COMMAND gcn_isa_reference ${PROJECT_SOURCE_DIR}/docs/instructions.md)
