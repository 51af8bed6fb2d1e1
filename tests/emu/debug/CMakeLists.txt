find_package(OpenCL REQUIRED)

gcn_test(debug_test SOURCES history_test.cpp LIBRARIES gcn_debug gcn_test_support)

# An application to stop in. The project has no C compiler of its own, and the sample is C++ too.
add_executable(debug_host ${PROJECT_SOURCE_DIR}/samples/opencl/host.c)
set_source_files_properties(${PROJECT_SOURCE_DIR}/samples/opencl/host.c PROPERTIES LANGUAGE CXX)
target_link_libraries(debug_host PRIVATE OpenCL::OpenCL)
set_target_properties(debug_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin UNITY_BUILD OFF)

foreach(script transcripts terminal_test)
  add_test(NAME debug_${script} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}.py ${PROJECT_BINARY_DIR})
endforeach()

add_subdirectory(dap)
