# There is a compiler only for x86-64. On such a CPU without AVX2 these tests fail.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  gcn_test(jit_tests
    SOURCES alu_test.cpp fresh_vgprs_test.cpp load_test.cpp memory_bench.cpp row_test.cpp straight_code.cpp
            transfer_test.cpp
    LIBRARIES gcn_asm gcn_exec gcn_jit gcn_semantics)
endif()
