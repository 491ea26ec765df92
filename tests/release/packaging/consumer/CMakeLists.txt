# A project that uses tenure: fetched if TENURE_GIT is set, and otherwise installed.
cmake_minimum_required(VERSION 3.20)
project(consumer C)
if(NOT ONLY_C)
    enable_language(CXX OBJC)
endif()

if(TENURE_GIT)
    include(FetchContent)
    FetchContent_Declare(tenure GIT_REPOSITORY "${TENURE_GIT}" GIT_TAG main)
    FetchContent_MakeAvailable(tenure)
else()
    find_package(tenure 0.1 REQUIRED) # stays at 0.1, which every later release must satisfy
    find_package(tenure REQUIRED) # as a dependency's own package would, a second time
endif()

enable_testing()
function(consumer name source library)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${library})
    add_test(NAME ${name} COMMAND ${name})
endfunction()

consumer(uses_shared plain.c tenure::tenure)
consumer(uses_static plain.c tenure::static)
if(NOT ONLY_C)
    consumer(uses_cxx pointers.cpp tenure::cxx)
    consumer(uses_cocos2dx cocos.cpp tenure::cocos2dx)
    consumer(uses_cocos2dx2 cocos2.cpp tenure::cocos2dx2)
    consumer(uses_axmol axmol.cpp tenure::axmol)
    consumer(uses_objc queue.m tenure::objc)
endif()
