gcn_layer(gcn_analysis
  SOURCES call_stack.cpp
          flow_graph.cpp
          register_effects.cpp
          liveness.cpp
  PUBLIC gcn_state)
