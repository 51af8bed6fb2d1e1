if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  gcn_layer(gcn_jit SOURCES no_jit.cpp PUBLIC gcn_analysis PRIVATE gcn_semantics)
  return()
endif()

find_package(asmjit REQUIRED)
gcn_layer(gcn_jit HOT
  SOURCES compiler.cpp jit.cpp links.cpp
          frontend/accesses.cpp frontend/frontend.cpp frontend/guest_registers.cpp frontend/recipes.cpp
          frontend/recorder.cpp frontend/scalar_alu.cpp frontend/sweep.cpp frontend/usual_way.cpp
          frontend/vector_alu.cpp
          helpers/columns.cpp helpers/locate.cpp helpers/move.cpp helpers/runtime.cpp helpers/spread.cpp helpers/update.cpp
          ir/builder.cpp ir/details.cpp ir/evaluate.cpp ir/pattern.cpp ir/printer.cpp ir/region.cpp
          ir/simplify.cpp ir/verifier.cpp
          opt/accesses.cpp opt/clamped_indices.cpp opt/merge.cpp opt/merge_plan.cpp opt/moves.cpp opt/narrow.cpp opt/order.cpp
          opt/passes.cpp opt/prefetch.cpp opt/schedule.cpp opt/shortcuts.cpp opt/stride_rules.cpp opt/strides.cpp
          x86/body_emitter.cpp x86/exit_emitter.cpp x86/gather_emitter.cpp x86/loop_body.cpp x86/loop_emitter.cpp
          x86/mask_registers.cpp x86/region_emitter.cpp x86/scalar_emitter.cpp x86/scalar_registers.cpp
          x86/vector_instructions.cpp x86/vector_lowering.cpp x86/vector_program.cpp x86/vector_registers.cpp
          x86/x86_back_end.cpp
  PUBLIC gcn_analysis
  PRIVATE gcn_log gcn_semantics asmjit::asmjit)
# These are many templates each, and so are built apart. A recipe only calls the builder, and needs little optimising.
set_source_files_properties(helpers/columns.cpp helpers/locate.cpp helpers/move.cpp helpers/spread.cpp helpers/update.cpp
  frontend/recipes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(frontend/recipes.cpp PROPERTIES COMPILE_OPTIONS -O1)
