gcn_test(memory_test
  SOURCES cdna_test.cpp data_share_test.cpp every_operation_test.cpp global_test.cpp image_test.cpp machine.cpp
          random_words_test.cpp
  LIBRARIES gcn_asm gcn_memory Threads::Threads)
