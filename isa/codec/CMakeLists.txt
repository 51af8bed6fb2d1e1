gcn_layer(gcn_isa HOT SOURCES operation.cpp target.cpp target_names.cpp PRIVATE gcn_support)
add_dependencies(gcn_isa gcn_isa_tables)
