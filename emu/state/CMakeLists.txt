gcn_layer(gcn_state HOT
  SOURCES address_layout.cpp address_space.cpp garbage.cpp host_simd.cpp scratch.cpp
  PUBLIC gcn_isa gcn_support)
