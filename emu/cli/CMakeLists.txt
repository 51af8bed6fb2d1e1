gcn_layer(gcn_cli
  SOURCES dap.cpp
          debug.cpp
          devices.cpp
          exec.cpp
          golden.cpp
          host_process.cpp
          launch_options.cpp
          launch_runner.cpp
          lint.cpp
          occupancy.cpp
          profile.cpp
          run.cpp
          test.cpp
          trace.cpp
          value_view.cpp
  PUBLIC gcn_command gcn_launchfile
  PRIVATE gcn_debug_dap gcn_host Threads::Threads)

add_executable(gcnemu main.cpp)
target_link_libraries(gcnemu PRIVATE gcn_cli)

# `gcnemu exec` finds the drivers from its own place.
add_dependencies(gcnemu gcnemu-opencl gcnemu-hip-libraries)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(gcn_cli PRIVATE GCN_INSTALLED_LIBRARIES="${libraries}"
                                           GCN_DRIVER_NAME="$<TARGET_FILE_NAME:gcnemu-opencl>"
                                           GCN_HIP_AUDIT_NAME="gcnemu/$<TARGET_FILE_NAME:gcnemu-hip-audit>")
