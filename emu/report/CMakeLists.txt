find_package(nlohmann_json REQUIRED)

gcn_layer(gcn_report
  SOURCES finding.cpp report.cpp values.cpp
  PUBLIC gcn_exec
  PRIVATE nlohmann_json::nlohmann_json)
