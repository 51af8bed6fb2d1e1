# The whole instruction set: the ALUs here, and the library that memory/ adds.
add_library(gcn_semantics INTERFACE)
gcn_layer(gcn_scalar_operand SOURCES scalar/operand.cpp PUBLIC gcn_state)
add_subdirectory(memory)

gcn_layer(gcn_alu HOT
  SOURCES matrix/factor.cpp matrix/product.cpp matrix/sweep.cpp
          scalar/alu.cpp scalar/hardware_registers.cpp scalar/prepare.cpp
          scalar/program_flow.cpp
          vector/cdna_loops.cpp vector/compare_loops.cpp vector/conversion.cpp
          vector/dpp.cpp vector/float_loops.cpp vector/graphics_loops.cpp
          vector/half_loops.cpp vector/integer_loops.cpp vector/irregular.cpp vector/lane_by_lane.cpp
          vector/loop_table.cpp vector/output_loops.cpp vector/plan.cpp vector/prepare.cpp
          vector/saturating_loops.cpp
  PUBLIC gcn_state gcn_memory gcn_support)
target_link_libraries(gcn_semantics INTERFACE gcn_alu)
