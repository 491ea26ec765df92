# The cocos2d-x 2 names of <tenure/cocos2x.hpp>, which need no engine.

$(BUILD)/tests/cpp/cocos2x/api: tests/cpp/cocos2x/api.cpp $(HEADERS) tests/c/check.h | $(LIBRARY)
	@mkdir -p $(@D)
	$(CXX) -std=c++11 $(CXX_FLAGS) $(CPP_STRICT) $< -o $@ $(LINK)

test-native: run/tests/cpp/cocos2x/api
