pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
gcn_test(bundle_test SOURCES bundle_test.cpp LIBRARIES gcn_object PkgConfig::zlib)
