pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

gcn_layer(gcn_object
          SOURCES bundle.cpp code_object.cpp compressed_bundle.cpp document.cpp elf_file.cpp fat_binary.cpp
                  identity.cpp kernel_source.cpp line_table.cpp metadata.cpp register_names.cpp relocation.cpp
                  symbol_name.cpp version2.cpp version2_metadata.cpp
          PUBLIC gcn_isa gcn_support
          PRIVATE PkgConfig::libelf PkgConfig::libdw PkgConfig::libyaml PkgConfig::libzstd PkgConfig::zlib)
target_compile_definitions(gcn_object PRIVATE MSGPACK_NO_BOOST)
