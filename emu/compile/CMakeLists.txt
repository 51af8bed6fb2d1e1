pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# What the client and the compiler both use.
gcn_layer(gcn_compile_records
  SOURCES cache.cpp facts.cpp printf_format.cpp toolchain.cpp
  PUBLIC gcn_log
  PRIVATE PkgConfig::xxhash ${CMAKE_DL_LIBS})
file(RELATIVE_PATH programs ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(gcn_compile_records PRIVATE GCN_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}"
                                                       GCN_INSTALLED_PROGRAMS="${programs}")

gcn_layer(gcn_compile SOURCES compiler.cpp options.cpp string_source.cpp PUBLIC gcn_compile_records gcn_isa)

add_subdirectory(llvm)
