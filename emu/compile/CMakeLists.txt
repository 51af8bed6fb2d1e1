pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

gcn_layer(gcn_compile
  SOURCES alignment.cpp cache.cpp clang_job.cpp compiler.cpp facts.cpp includes.cpp ir_repairs.cpp
          ir_text.cpp ir_types.cpp lds_layout.cpp options.cpp pointees.cpp toolchain.cpp
  PUBLIC gcn_isa gcn_support
  PRIVATE PkgConfig::xxhash spdlog::spdlog)
target_compile_definitions(gcn_compile PRIVATE GCN_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
