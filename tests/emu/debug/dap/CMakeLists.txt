# They use Microsoft's client, which `scripts/setup test` installs here.
foreach(topic running looking refusing highlighting application)
  add_test(NAME dap_${topic} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${topic}_test.js)
  set_tests_properties(dap_${topic} PROPERTIES TIMEOUT 300
                       ENVIRONMENT "GCNEMU=$<TARGET_FILE:gcnemu>;DEBUG_HOST=$<TARGET_FILE:debug_host>;HIP_BUGS=${PROJECT_BINARY_DIR}/tests/emu/hip/bugs")
endforeach()
