find_package(nlohmann_json REQUIRED)

gcn_layer(gcn_report
  SOURCES finding.cpp report.cpp report_files.cpp sarif.cpp suppressions.cpp values.cpp
  PUBLIC gcn_exec
  PRIVATE gcn_object nlohmann_json::nlohmann_json)
target_compile_definitions(gcn_report PRIVATE GCN_VERSION="${PROJECT_VERSION}")
