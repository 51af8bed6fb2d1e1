set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../spec/meanings.txt)
file(READ ../spec/meanings.txt meanings)
configure_file(meanings_text.hpp.in meanings_text.hpp @ONLY)
gcn_layer(gcn_meanings SOURCES meanings.cpp PUBLIC gcn_isa PRIVATE gcn_support)

add_executable(gcn_isa_reference main.cpp)
target_link_libraries(gcn_isa_reference PRIVATE gcn_isa gcn_meanings gcn_support)
target_compile_options(gcn_isa_reference PRIVATE -O0)
set_target_properties(gcn_isa_reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(update_instruction_reference
  COMMAND gcn_isa_reference ${PROJECT_SOURCE_DIR}/docs/instructions.md)
