# Progress and Ctrl-C, for gcnemu and the OpenCL driver alike.
gcn_layer(gcn_host SOURCES monitor.cpp PUBLIC gcn_runtime PRIVATE Threads::Threads)
