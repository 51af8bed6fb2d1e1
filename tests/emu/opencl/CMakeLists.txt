find_package(OpenCL REQUIRED)

gcn_test(opencl_test
  SOURCES events_test.cpp exec_test.cpp images_test.cpp kernels_test.cpp memory_test.cpp
  LIBRARIES gcn_support OpenCL::OpenCL Threads::Threads
  PROGRAMS gcnas gcnemu)
target_compile_definitions(opencl_test PRIVATE GCN_DRIVER="$<TARGET_FILE:gcnemu-opencl>")

add_test(NAME opencl_suites
         COMMAND ${PROJECT_SOURCE_DIR}/scripts/opencl-suites --build ${PROJECT_BINARY_DIR} --quick piglit clinfo pyopencl)
