# HIP's kernels without its runtime: fat binaries, the services that kernels call, and what the tools say.
add_test(NAME hip_kernels COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/hip_kernels_test.py ${PROJECT_BINARY_DIR})
