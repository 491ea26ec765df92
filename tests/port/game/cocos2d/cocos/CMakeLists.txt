# As in 3.13 to 3.16, the sources are in one library and games link another.
add_library(cocos2dInternal OBJECT base/CCRef.cpp base/CCAutoreleasePool.cpp base/CCScheduler.cpp)
set_target_properties(cocos2dInternal PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(cocos2d $<TARGET_OBJECTS:cocos2dInternal>)
target_link_libraries(cocos2d PUBLIC pthread)
