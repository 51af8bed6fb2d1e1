gcn_layer(gcn_runtime
  SOURCES buffer.cpp byte_set.cpp device.cpp fault_source.cpp host_storage.cpp hsa_abi.cpp image.cpp launch.cpp module.cpp parameters.cpp
          printf.cpp printf_llvm.cpp printf_text.cpp program.cpp refusal.cpp rehearsal.cpp store_log.cpp
          team_memory.cpp twin_code.cpp
          services/c_printf.cpp services/device_heap.cpp services/host_use.cpp services/hostcalls.cpp
  PUBLIC gcn_exec gcn_log gcn_object gcn_compile gcn_report
  PRIVATE gcn_analysis gcn_semantics)
