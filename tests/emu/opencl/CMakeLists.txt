find_package(OpenCL REQUIRED)

add_executable(opencl_scenarios scenarios.cpp)
target_link_libraries(opencl_scenarios PRIVATE OpenCL::OpenCL Threads::Threads)
target_compile_options(opencl_scenarios PRIVATE -O0)
set_target_properties(opencl_scenarios PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

gcn_test(opencl_test
  SOURCES commands_test.cpp events_test.cpp exec_test.cpp outputs_test.cpp images_test.cpp kernels_test.cpp memory_test.cpp
  LIBRARIES gcn_support OpenCL::OpenCL Threads::Threads
  PROGRAMS gcnas gcnemu opencl_scenarios)
target_compile_definitions(opencl_test PRIVATE GCN_DRIVER="$<TARGET_FILE:gcnemu-opencl>"
                                               GCN_SCENARIOS="$<TARGET_FILE:opencl_scenarios>")

add_test(NAME opencl_suites
         COMMAND ${PROJECT_SOURCE_DIR}/scripts/opencl-suites --build ${PROJECT_BINARY_DIR} --quick piglit clinfo pyopencl)
