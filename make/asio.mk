# The Asio timer's tests. They take C++20 for its coroutines.

$(BUILD)/tests/asio/timer: tests/asio/timer.cpp $(HEADERS) tests/c/check.h \
    $(wildcard tests/asio/*.hpp) | $(LIBRARY)
	@mkdir -p $(@D)
	@scripts/need libboost-dev
	$(CXX) -std=c++20 $(CXX_FLAGS) -O0 -g1 $< -o $@ $(LINK)
