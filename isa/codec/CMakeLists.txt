gcn_layer(gcn_isa HOT SOURCES operation.cpp target.cpp)
add_dependencies(gcn_isa gcn_isa_tables)
