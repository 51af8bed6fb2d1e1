find_package(OpenCLHeaders REQUIRED)

# The installable client driver, which the system's OpenCL loader opens.
add_library(gcnemu-opencl MODULE
  api.cpp box.cpp context.cpp device.cpp event.cpp icd.cpp image.cpp kernel.cpp mapping.cpp
  memory.cpp ndrange.cpp platform.cpp program.cpp queue.cpp sampler.cpp transfers.cpp)
target_link_libraries(gcnemu-opencl PRIVATE gcn_driver_options gcn_host OpenCL::Headers)
target_compile_definitions(gcnemu-opencl PRIVATE GCN_VERSION="${PROJECT_VERSION}")
target_link_options(gcnemu-opencl PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

install(TARGETS gcnemu-opencl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# A link to this file in /etc/OpenCL/vendors shows the platform to every program. That is for the user to make.
set(icd_file ${CMAKE_CURRENT_BINARY_DIR}/gcnemu.icd)
install(CODE "
  cmake_path(APPEND CMAKE_INSTALL_PREFIX [[${CMAKE_INSTALL_LIBDIR}]] $<TARGET_FILE_NAME:gcnemu-opencl> OUTPUT_VARIABLE driver)
  cmake_path(ABSOLUTE_PATH driver)
  file(WRITE [[${icd_file}]] \"\${driver}\\n\")
  cmake_path(APPEND CMAKE_INSTALL_PREFIX [[${CMAKE_INSTALL_DATADIR}]] gcn OUTPUT_VARIABLE data)
  file(INSTALL [[${icd_file}]] DESTINATION \"\${data}\")")
