if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  gcn_layer(gcn_jit SOURCES no_jit.cpp PUBLIC gcn_analysis PRIVATE gcn_semantics)
  return()
endif()

find_package(asmjit REQUIRED)
gcn_layer(gcn_jit HOT
  SOURCES frontend/block_compiler.cpp
          frontend/fused_load.cpp
          frontend/loop_fuser.cpp
          frontend/loop_fuser_accesses.cpp
          frontend/loop_fuser_emission.cpp
          frontend/recorded_operations.cpp
          frontend/vector_lowering.cpp
          helpers/access_plan.cpp
          helpers/guard_failures.cpp
          ir/lane_program.cpp
          opt/passes.cpp
          opt/schedule.cpp
          opt/stride_analysis.cpp
          opt/strided_access.cpp
          opt/strided_version.cpp
          x86/address_emitter.cpp
          x86/body_emitter.cpp
          x86/load_emitter.cpp
          x86/loop_emitter.cpp
          x86/octet_emitter.cpp
          x86/private_dwords.cpp
          x86/register_allocator.cpp
          x86/scalar_cache.cpp
          x86/scalar_emitter.cpp
          x86/turn_emitter.cpp
          x86/x86_jit.cpp
  PUBLIC gcn_analysis
  PRIVATE gcn_log gcn_semantics asmjit::asmjit)
# Two files are many templates each, and so are built apart. The helpers run with the guest; a recorded
# operation runs once per instruction, and is not worth optimising.
set_source_files_properties(helpers/access_plan.cpp frontend/recorded_operations.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(frontend/recorded_operations.cpp PROPERTIES COMPILE_OPTIONS -O0)
