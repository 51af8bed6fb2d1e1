find_package(OpenCL REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

gcn_layer(gcn_workloads SOURCES workloads.cpp PUBLIC gcn_support)

add_executable(gcnbench-kernel time_kernel.cpp)
target_link_libraries(gcnbench-kernel PRIVATE gcn_workloads OpenCL::OpenCL)
target_compile_definitions(gcnbench-kernel PRIVATE GCN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(gcnbench compare_kernels.cpp main.cpp whole_process.cpp)
target_link_libraries(gcnbench PRIVATE gcn_workloads gcn_command gcn_compile_records)
target_compile_definitions(gcnbench PRIVATE
  GCN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  GCN_EMULATOR="$<TARGET_FILE:gcnemu>"
  GCN_OPENCL_DRIVER="$<TARGET_FILE:gcnemu-opencl>"
  GCN_KERNEL_TIMER="$<TARGET_FILE:gcnbench-kernel>")
add_dependencies(gcnbench gcnbench-kernel gcnemu gcnemu-opencl)

# Not for the times: this checks that every kernel gives PoCL's results at full size, compiled to host code.
add_test(NAME bench_results COMMAND gcnbench --peer /etc/OpenCL/vendors/pocl.icd --plain --rounds 1 --runs 1)
