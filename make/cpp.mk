# The C++ API. Its tests run once with the sanitizers' compiler, and then in other dialects.

CPP_SOURCES := $(HEADERS) $(wildcard tests/cpp/*.hpp tests/cpp/*/*.hpp) tests/c/check.h
CPP_PROGRAMS := tests/cpp/api tests/cpp/allocations tests/cpp/plugins/host \
    $(basename $(wildcard c_examples/cpp/*.cpp))
CPP_STRICT := -Wconversion -Wold-style-cast -Wnon-virtual-dtor -Wundef

$(CPP_PROGRAMS:%=$(BUILD)/%): $(BUILD)/%: %.cpp $(CPP_SOURCES) | $(LIBRARY)
	@mkdir -p $(@D)
	$(CXX) -std=c++11 $(CXX_FLAGS) $(CPP_STRICT) $< -o $@ $(LINK) -ldl

$(BUILD)/tests/cpp/plugins/host: $(BUILD)/tests/cpp/plugins/host.plugin
$(BUILD)/tests/cpp/plugins/host.plugin: tests/cpp/plugins/plugin.cpp $(CPP_SOURCES) | $(LIBRARY)
	@mkdir -p $(@D)
	$(CXX) -std=c++11 $(CXX_FLAGS) -shared -fPIC -fvisibility=hidden $< -o $@ $(LINK)

CPP_DIALECTS := clang-20 clang-11-bare gcc-20-bare
CPP_BARE := -fno-exceptions -fno-rtti
CPP_clang-20 := clang++ -std=c++20
CPP_clang-11-bare := clang++ -std=c++11 $(CPP_BARE)
CPP_gcc-20-bare := g++ -std=c++20 $(CPP_BARE)

$(CPP_DIALECTS:%=$(BUILD)/tests/cpp/api-%): $(BUILD)/tests/cpp/api-%: \
    tests/cpp/api.cpp $(CPP_SOURCES) | $(LIBRARY)
	@mkdir -p $(@D)
	@scripts/need clang
	$(CPP_$*) $(WARNINGS) $(CPP_STRICT) -Iinclude $< -o $@ $(LINK)

.PHONY: test-cpp test-cpp-native
test-native: test-cpp-native
test: test-cpp
test-cpp-native: $(CPP_PROGRAMS:%=run/%)
test-cpp: test-cpp-native $(CPP_DIALECTS:%=run/tests/cpp/api-%)
