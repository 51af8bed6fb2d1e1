cmake_minimum_required(VERSION 3.16)
project(embedding CXX)

find_package(gcn 0.1 REQUIRED)
add_executable(embedding embedding.cpp)
target_link_libraries(embedding PRIVATE gcn::gcn)
