# The example servers, which check themselves against loopback clients.

SERVERS := $(BUILD)/c_examples/servers
SERVER_PROGRAMS := $(basename $(wildcard c_examples/servers/*.c*))

$(SERVER_PROGRAMS:%=$(BUILD)/%): $(wildcard c_examples/servers/*.h)

$(SERVERS)/inside_libuv: C_PACKAGES = libuv1-dev
$(SERVERS)/inside_libuv: C_LIBS = -luv

# This holds the Asio header to C++11. Optimising Asio would double the time to compile it.
$(SERVERS)/idle_asio: c_examples/servers/idle_asio.cpp $(HEADERS) | $(LIBRARY)
	@mkdir -p $(@D)
	@scripts/need libboost-dev
	$(CXX) -std=c++11 $(CXX_FLAGS) -O0 -g1 $< -o $@ $(LINK)

.PHONY: test-servers
test-native: test-servers
test-servers: $(SERVER_PROGRAMS:%=run/%) run/tests/asio/timer
