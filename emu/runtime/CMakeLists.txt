gcn_layer(gcn_runtime
  SOURCES buffer.cpp byte_set.cpp device.cpp host_storage.cpp hsa_abi.cpp image.cpp launch.cpp module.cpp parameters.cpp printf.cpp
          printf_llvm.cpp printf_text.cpp program.cpp refusal.cpp
  PUBLIC gcn_exec gcn_log gcn_object gcn_compile gcn_report
  PRIVATE gcn_semantics)
