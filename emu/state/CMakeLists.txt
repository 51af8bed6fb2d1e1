gcn_layer(gcn_state HOT
  SOURCES garbage.cpp global_memory.cpp host_simd.cpp scratch.cpp
  PUBLIC gcn_isa gcn_support)
