gcn_layer(gcn_support SOURCES diagnostic.cpp file.cpp narrow_float.cpp number.cpp process.cpp text.cpp)
gcn_layer(gcn_log SOURCES log.cpp PUBLIC gcn_support PRIVATE spdlog::spdlog)
