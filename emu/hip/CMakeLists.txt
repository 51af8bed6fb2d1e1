pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)

# From exports.txt: a version script for the linker, and a weak definition of each name that says it is missing.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS exports.txt)
file(STRINGS exports.txt export_lines REGEX "^[^#]")
string(REGEX MATCHALL "[^ ;]+" export_words "${export_lines}")
set(script "gcnemu { global: gcnemu_set_hip_version; local: *;")
set(versions "")
set(stubs "#include \"emu/hip/calls/unsupported.hpp\"\n")
foreach(word ${export_words})
  if(word MATCHES "^\\[(.*)\\]$")
    string(APPEND script " };\n${CMAKE_MATCH_1} { global:")
    string(APPEND versions "${CMAKE_MATCH_1} { };\n")
  elseif(word MATCHES "^hiprtc")
    string(APPEND script " ${word};")
    string(APPEND stubs "GCN_HIP_FROM_HIPRTC(${word})\n")
  else()
    string(APPEND script " ${word};")
    string(APPEND stubs "GCN_HIP_UNSUPPORTED(${word})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT exports.map CONTENT "${script} };\n")
file(CONFIGURE OUTPUT versions.map CONTENT "${versions}")
file(CONFIGURE OUTPUT stubs.cpp CONTENT "${stubs}")
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/stubs.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

add_library(gcnemu-hip SHARED
  allocation.cpp call.cpp call_site.cpp device.cpp graph.cpp kernel_launch.cpp module.cpp operation.cpp stream.cpp
  transfer.cpp calls/capture.cpp calls/devices.cpp calls/errors.cpp calls/graphs.cpp calls/launches.cpp calls/memory.cpp
  calls/modules.cpp calls/nodes.cpp calls/pointers.cpp calls/pools.cpp calls/properties.cpp calls/streams.cpp
  calls/transfers.cpp calls/unsupported.cpp ${CMAKE_CURRENT_BINARY_DIR}/stubs.cpp)
target_link_libraries(gcnemu-hip PRIVATE gcn_driver_options gcn_host PkgConfig::libdw ${CMAKE_DL_LIBS})
target_link_options(gcnemu-hip PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map,-Bsymbolic)
set_target_properties(gcnemu-hip PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/exports.map)

add_library(gcnemu-hip-audit MODULE loader/audit.cpp)
target_link_options(gcnemu-hip-audit PRIVATE LINKER:--as-needed)
set(hip_libraries gcnemu-hip gcnemu-hip-audit)

foreach(major 5 6 7)
  add_library(amdhip64-${major} SHARED loader/soname.cpp)
  target_compile_definitions(amdhip64-${major} PRIVATE GCN_HIP_MAJOR=${major})
  target_link_libraries(amdhip64-${major} PRIVATE gcnemu-hip)
  target_link_options(amdhip64-${major} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/versions.map)
  set_target_properties(amdhip64-${major} PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.${major} INSTALL_RPATH $ORIGIN
                                                     BUILD_WITH_INSTALL_RPATH ON)
  list(APPEND hip_libraries amdhip64-${major})
endforeach()

# In a folder of their own, where no program finds them by accident.
set_target_properties(${hip_libraries} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gcnemu)
install(TARGETS ${hip_libraries} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/gcnemu)
add_custom_target(gcnemu-hip-libraries DEPENDS ${hip_libraries})
