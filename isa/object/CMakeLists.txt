pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET yaml-0.1)

gcn_layer(gcn_object
          SOURCES code_object.cpp document.cpp elf_file.cpp identity.cpp line_table.cpp metadata.cpp relocation.cpp
                  version2.cpp version2_metadata.cpp
          PUBLIC gcn_isa gcn_support
          PRIVATE PkgConfig::libelf PkgConfig::libdw PkgConfig::libyaml)
target_compile_definitions(gcn_object PRIVATE MSGPACK_NO_BOOST)
