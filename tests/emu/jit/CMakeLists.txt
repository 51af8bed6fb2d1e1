# There is a compiler only for x86-64. On such a CPU without AVX2 these tests fail.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  gcn_test(jit_tests
    SOURCES access_test.cpp alu_test.cpp float_test.cpp fresh_registers_test.cpp ir_test.cpp launch_test.cpp
            load_test.cpp loop_test.cpp merge_test.cpp memory_bench.cpp private_test.cpp random_kernel.cpp
            straight_code.cpp stride_test.cpp
    LIBRARIES gcn_asm gcn_exec gcn_jit gcn_semantics)
  set_tests_properties(jit_tests PROPERTIES ENVIRONMENT GCN_SIMD=avx2)
  # Where the CPU lacks AVX-512, ctest lists this among the tests that did not run. scripts/avx512 runs it there.
  add_test(NAME jit_tests_avx512 COMMAND jit_tests --abort)
  set_tests_properties(jit_tests_avx512 PROPERTIES ENVIRONMENT GCN_SIMD=avx512
                       SKIP_REGULAR_EXPRESSION "GCN_SIMD asks for avx512, but this CPU has only")
endif()
