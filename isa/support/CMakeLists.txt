gcn_layer(gcn_support SOURCES diagnostic.cpp file.cpp number.cpp process.cpp text.cpp)
