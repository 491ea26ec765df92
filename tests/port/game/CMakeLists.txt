cmake_minimum_required(VERSION 3.10)
project(game C CXX)

add_subdirectory(cocos2d/cocos)
add_executable(game main.cpp)
target_link_libraries(game cocos2d)
