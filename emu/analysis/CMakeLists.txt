gcn_layer(gcn_analysis
  SOURCES call_stack.cpp
          flow_graph.cpp
          fresh_vgprs.cpp
          liveness.cpp
  PUBLIC gcn_state)
