if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  gcn_layer(gcn_jit SOURCES fresh_vgprs.cpp liveness.cpp no_jit.cpp PUBLIC gcn_state PRIVATE gcn_semantics)
  return()
endif()

find_package(asmjit REQUIRED)
gcn_layer(gcn_jit HOT
  SOURCES address_emitter.cpp
          block_compiler.cpp chunk_body.cpp chunk_loop.cpp chunk_passes.cpp chunk_program.cpp
          chunk_registers.cpp chunk_schedule.cpp fresh_vgprs.cpp fused_load.cpp liveness.cpp
          load_emitter.cpp private_rows.cpp recipes.cpp row_access.cpp row_emitter.cpp row_misses.cpp
          row_shapes.cpp row_version.cpp scalar_cache.cpp scalar_emitter.cpp transfer.cpp turn_emitter.cpp
          vector_lowering.cpp vector_run.cpp vector_run_accesses.cpp vector_run_emission.cpp x86_jit.cpp
  PUBLIC gcn_state
  PRIVATE gcn_semantics asmjit::asmjit)
# Only the transfers run with the guest. The recipes are many templates that each run once per instruction.
set_source_files_properties(transfer.cpp recipes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(recipes.cpp PROPERTIES COMPILE_OPTIONS -O0)
