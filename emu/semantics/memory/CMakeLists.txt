gcn_layer(gcn_memory HOT
  SOURCES addressing.cpp
          atomics.cpp buffer.cpp buffer_addressing.cpp components.cpp data_share.cpp descriptors.cpp flat.cpp
          format.cpp lane_exchange.cpp lds_direct.cpp movement.cpp operands.cpp port.cpp prepare.cpp
          scalar_memory.cpp transpose.cpp wave_sync.cpp
          image/filter.cpp image/footprint.cpp image/image_step.cpp image/sample.cpp image/texel_access.cpp
          image/texel_layout.cpp
  PUBLIC gcn_scalar_operand gcn_state)
target_link_libraries(gcn_semantics INTERFACE gcn_memory)
