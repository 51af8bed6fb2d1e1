find_package(OpenCLHeaders REQUIRED)

# `gcnemu exec` shares these with the driver.
gcn_layer(gcn_opencl_settings SOURCES settings.cpp PUBLIC gcn_launchfile gcn_command)

# The installable client driver, which the system's OpenCL loader opens.
add_library(gcnemu-opencl MODULE
  api.cpp box.cpp context.cpp device.cpp event.cpp icd.cpp image.cpp kernel.cpp launcher.cpp mapping.cpp
  memory.cpp ndrange.cpp platform.cpp program.cpp queue.cpp sampler.cpp saved_launch.cpp transfers.cpp)
target_link_libraries(gcnemu-opencl PRIVATE gcn_check gcn_debug_terminal gcn_host gcn_opencl_settings gcn_profile OpenCL::Headers)
target_compile_definitions(gcnemu-opencl PRIVATE GCN_VERSION="${PROJECT_VERSION}")
target_link_options(gcnemu-opencl PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,--no-undefined,-z,nodelete")

install(TARGETS gcnemu-opencl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# A link to this file in /etc/OpenCL/vendors shows the platform to every program.
set(icd_file ${CMAKE_CURRENT_BINARY_DIR}/gcnemu.icd)
install(CODE "
  cmake_path(APPEND CMAKE_INSTALL_PREFIX [[${CMAKE_INSTALL_LIBDIR}]] $<TARGET_FILE_NAME:gcnemu-opencl> OUTPUT_VARIABLE driver)
  cmake_path(ABSOLUTE_PATH driver)
  file(WRITE [[${icd_file}]] \"\${driver}\\n\")
  cmake_path(APPEND CMAKE_INSTALL_PREFIX [[${CMAKE_INSTALL_SYSCONFDIR}]] OUTPUT_VARIABLE etc)
  if(etc STREQUAL /usr/etc)
    set(etc /etc)
  endif()
  file(INSTALL [[${icd_file}]] DESTINATION \"\${etc}/OpenCL/vendors\")")
