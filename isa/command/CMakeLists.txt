find_package(CLI11 REQUIRED)

gcn_layer(gcn_command SOURCES command.cpp describe.cpp PUBLIC gcn_support PRIVATE gcn_isa CLI11::CLI11)
target_compile_definitions(gcn_command PRIVATE GCN_VERSION="${PROJECT_VERSION}")
# Optimising CLI11 would take longer than all that it could ever save.
target_compile_options(gcn_command PRIVATE -O0)
