gcn_test(listing_test
  SOURCES damage_test.cpp object_test.cpp raw_test.cpp
  LIBRARIES gcn_listing gcn_asm gcn_test_support
  PROGRAMS gcndis)
