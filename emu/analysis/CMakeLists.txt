gcn_layer(gcn_analysis
  SOURCES call_stack.cpp
          flow_graph.cpp
  PUBLIC gcn_state)
