gcn_test(api_test SOURCES api_test.cpp LIBRARIES gcn::gcn)
