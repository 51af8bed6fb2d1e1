# `cmake --install`, and the Debian package. The OpenCL driver's rules are beside its sources.
include(CMakePackageConfigHelpers)

set(described ${PROJECT_BINARY_DIR}/share)
file(MAKE_DIRECTORY ${described})

# Each program writes its own man page and completions, from the table that parses its options.
function(gcn_install_description program format name destination)
  add_custom_command(OUTPUT ${described}/${name}
                     COMMAND ${program} --describe ${format} > ${described}/${name}
                     DEPENDS ${program} VERBATIM)
  target_sources(descriptions PRIVATE ${described}/${name})
  install(FILES ${described}/${name} DESTINATION ${destination})
endfunction()

add_custom_target(descriptions ALL)
foreach(program gcnas gcndis gcnemu)
  install(TARGETS ${program})
  gcn_install_description(${program} man ${program}.1 ${CMAKE_INSTALL_MANDIR}/man1)
  gcn_install_description(${program} bash ${program} ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  gcn_install_description(${program} zsh _${program} ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endforeach()

install(DIRECTORY samples DESTINATION ${CMAKE_INSTALL_DATADIR}/gcn)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/gcn)
install(TARGETS gcn EXPORT gcn FILE_SET HEADERS INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT gcn NAMESPACE gcn:: FILE gcn-config.cmake DESTINATION ${package_directory})
write_basic_package_version_file(${described}/gcn-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${described}/gcn-config-version.cmake DESTINATION ${package_directory})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gcn authors")
set(CPACK_PACKAGE_DESCRIPTION "gcnas and gcndis assemble and disassemble. gcnemu runs, checks, debugs and profiles
kernels and whole OpenCL programs, with no GPU.")
set(CPACK_STRIP_FILES ON)
# The driver's .icd file holds its final path, so the files must be staged under their real prefix.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Version 0.1.0 registered the driver for every program.
file(CONFIGURE OUTPUT conffiles CONTENT "remove-on-upgrade /etc/OpenCL/vendors/gcnemu.icd\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/conffiles)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cpp, libclang-common-22-dev, rocm-device-libs, ocl-icd-libopencl1, python3-numpy")
include(CPack)
