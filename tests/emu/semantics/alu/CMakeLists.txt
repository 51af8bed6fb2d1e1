gcn_test(alu_test
  SOURCES case_files.cpp coverage_test.cpp matrix_test.cpp narrow_test.cpp programs_test.cpp
          simd_test.cpp values_test.cpp
  LIBRARIES gcn_asm gcn_semantics)

add_custom_target(update_coverage COMMAND alu_test "[update_coverage]")
