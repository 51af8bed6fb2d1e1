find_package(OpenCL REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
find_program(HIPCC hipcc REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

gcn_layer(gcn_workloads SOURCES arguments.cpp workloads.cpp PUBLIC gcn_support)

add_executable(gcnbench-kernel time_kernel.cpp)
target_link_libraries(gcnbench-kernel PRIVATE gcn_workloads OpenCL::OpenCL)
target_compile_definitions(gcnbench-kernel PRIVATE GCN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(gcnbench-blas time_blas.cpp)
target_link_libraries(gcnbench-blas PRIVATE gcn_workloads PkgConfig::OpenBLAS)

# rocPRIM is slow to compile, so only bench/run asks for this.
set(sort ${CMAKE_CURRENT_BINARY_DIR}/gcnbench-sort)
add_custom_command(OUTPUT ${sort}
                   COMMAND ${HIPCC} -B/usr/lib/llvm-15/bin -std=c++17 -O3 --offload-arch=gfx900
                           ${CMAKE_CURRENT_SOURCE_DIR}/sort.hip -o ${sort}
                   DEPENDS sort.hip VERBATIM)
add_custom_target(gcnbench_sort DEPENDS ${sort})

add_executable(gcnbench compare_kernels.cpp main.cpp table.cpp trial.cpp whole_process.cpp)
target_link_libraries(gcnbench PRIVATE gcn_workloads gcn_command gcn_compile_records)
target_compile_definitions(gcnbench PRIVATE
  GCN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  GCN_EMULATOR="$<TARGET_FILE:gcnemu>"
  GCN_OPENCL_DRIVER="$<TARGET_FILE:gcnemu-opencl>"
  GCN_KERNEL_TIMER="$<TARGET_FILE:gcnbench-kernel>"
  GCN_BLAS_TIMER="$<TARGET_FILE:gcnbench-blas>"
  GCN_SORT_TIMER="${sort}")
add_dependencies(gcnbench gcnbench-kernel gcnbench-blas gcnemu gcnemu-opencl)

# Not for the times: this checks that every kernel gives its peer's results at full size, compiled to host code.
add_test(NAME bench_results COMMAND gcnbench --part kernels --part images --part matrix --rounds 1 --runs 1)
