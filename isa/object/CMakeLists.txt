pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)

gcn_layer(gcn_object
          SOURCES code_object.cpp document.cpp elf_file.cpp line_table.cpp metadata.cpp relocation.cpp
          PUBLIC gcn_isa gcn_support
          PRIVATE PkgConfig::libelf PkgConfig::libdw)
target_compile_definitions(gcn_object PRIVATE MSGPACK_NO_BOOST)
