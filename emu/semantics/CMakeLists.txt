# Each folder adds its library to this one.
add_library(gcn_semantics INTERFACE)
add_subdirectory(memory)

gcn_layer(gcn_first_alu HOT
  SOURCES scalar/alu.cpp scalar/hardware_registers.cpp scalar/operand.cpp scalar/prepare.cpp scalar/program_flow.cpp vector/compare_loops.cpp vector/dpp.cpp vector/first_loops.cpp vector/integer_loops.cpp vector/lane_by_lane.cpp vector/loop_table.cpp vector/output_loops.cpp vector/plan.cpp vector/prepare.cpp
  PUBLIC gcn_state gcn_memory)
target_link_libraries(gcn_semantics INTERFACE gcn_first_alu)
