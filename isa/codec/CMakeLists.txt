gcn_layer(gcn_isa HOT SOURCES target.cpp)
