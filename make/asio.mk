# The Asio timers' tests, on the system's Boost and on one that has cancellation slots. They take
# C++20 for its coroutines. Optimising Asio would double the time to compile it.

ASIO_PROGRAMS := tests/asio/timer tests/asio/timer-new-boost

$(BUILD)/tests/asio/timer-new-boost: ASIO_FLAGS = $(NEW_BOOST_FLAGS) -DWITH_NEW_BOOST
$(BUILD)/tests/asio/timer-new-boost: | new-boost

$(ASIO_PROGRAMS:%=$(BUILD)/%): tests/asio/timer.cpp $(HEADERS) tests/c/check.h \
    $(wildcard tests/asio/*.hpp) | $(LIBRARY)
	@mkdir -p $(@D)
	@scripts/need libboost-dev
	$(CXX) -std=c++20 $(ASIO_FLAGS) $(CXX_FLAGS) -O0 -g1 tests/asio/timer.cpp -o $@ $(LINK)

$(BUILD)/tests/asio/standalone: tests/asio/standalone.cpp $(HEADERS) tests/c/check.h | $(LIBRARY)
	@mkdir -p $(@D)
	@scripts/need libasio-dev
	$(CXX) -std=c++11 $(CXX_FLAGS) -O0 -g1 $< -o $@ $(LINK)

# To compile them only once, `make test` leaves the new Boost and standalone Asio to sanitize.mk.
.PHONY: test-asio
test-native: run/tests/asio/timer
test-asio: $(ASIO_PROGRAMS:%=run/%) run/tests/asio/standalone
