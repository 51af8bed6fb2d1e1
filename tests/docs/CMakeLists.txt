add_test(NAME docs COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/console_blocks.py ${PROJECT_BINARY_DIR})
