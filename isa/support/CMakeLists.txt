gcn_layer(gcn_support SOURCES diagnostic.cpp file.cpp process.cpp text.cpp)
