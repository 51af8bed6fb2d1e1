find_package(nlohmann_json REQUIRED)

gcn_layer(gcn_debug_dap
  SOURCES application.cpp breakpoints.cpp connection.cpp console.cpp controller.cpp conversation.cpp
          diverted_stream.cpp editor.cpp inspector.cpp memory.cpp places.cpp scopes.cpp server.cpp variables.cpp
  PUBLIC gcn_debug
  PRIVATE gcn_debug_terminal nlohmann_json::nlohmann_json)
