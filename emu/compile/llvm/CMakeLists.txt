# gcnemu-compiler, the one program that links clang, LLVM and lld. All else builds and runs without it.
set(GCN_LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Where LLVM 22 is installed, with clang's and lld's libraries")

# LLVM's CMake packages would want a C compiler, and every tool of LLVM.
set(headers ${GCN_LLVM_ROOT}/include)
set(libraries ${GCN_LLVM_ROOT}/lib)
set(linked ${libraries}/liblldELF.a ${libraries}/liblldCommon.a ${libraries}/libclang-cpp.so ${libraries}/libLLVM.so)
pkg_check_modules(compression QUIET IMPORTED_TARGET zlib libzstd) # For lld.
foreach(file ${linked} ${headers}/clang/CodeGen/CodeGenAction.h ${headers}/llvm/IR/Module.h)
  if(NOT EXISTS ${file} OR NOT compression_FOUND)
    message(WARNING "This build cannot compile OpenCL C. Run 'scripts/setup opencl', and configure again.")
    return()
  endif()
endforeach()

add_executable(gcnemu-compiler
  back_end.cpp build_log.cpp device_library.cpp front_end.cpp index_marks.cpp kernels.cpp lds_layout.cpp linker.cpp
  machine_miscompiles.cpp main.cpp mark_table.cpp miscompiles.cpp pointees.cpp pointer_origins.cpp printf_lowering.cpp program.cpp repairs.cpp
  source_facts.cpp source_marks.cpp sync_marks.cpp unwritten_arguments.cpp)
# Clang's headers are slow to read, and only this file needs them.
set_source_files_properties(front_end.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(gcnemu-compiler SYSTEM PRIVATE ${headers})
target_compile_definitions(gcnemu-compiler PRIVATE GCN_CLANG_RESOURCES="${libraries}/clang/22")
# Its time goes to LLVM's libraries, so optimising it would only slow the build.
target_compile_options(gcnemu-compiler PRIVATE -O0)
target_link_libraries(gcnemu-compiler PRIVATE gcn_compile_records ${linked} PkgConfig::compression)
set_target_properties(gcnemu-compiler PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

add_dependencies(gcn_compile gcnemu-compiler)
install(TARGETS gcnemu-compiler)
