# Every benches/NAME.cpp is a program, with its parts in benches/NAME/. `make bench/NAME` runs one,
# with ARGS as its arguments, and `make bench` runs them all. Any file under make/ may set these:
#
#   $(BUILD)/benches/NAME: BENCH_PACKAGES = libfoo-dev
#   $(BUILD)/benches/NAME: BENCH_FLAGS = -Iwrappers/foo
#   $(BUILD)/benches/NAME: BENCH_LIBS = -lfoo

BENCHES := $(basename $(notdir $(wildcard benches/*.cpp)))
BENCH_PROGRAMS := $(BENCHES:%=$(BUILD)/benches/%)
BENCH_RESULTS := target/bench
BENCH_CXX = $(CXX) -std=c++17 -O2 -g -DNDEBUG $(WARNINGS) -Iinclude $(CXXFLAGS)

$(BENCH_PROGRAMS): $(BUILD)/benches/%: benches/%.cpp $(HEADERS) | $(LIBRARY)
	@mkdir -p $(@D)
	@scripts/need $(BENCH_PACKAGES)
	$(BENCH_CXX) $(BENCH_FLAGS) $< -o $@ $(BENCH_LIBS) $(LINK) -ldl

$(foreach name,$(BENCHES),$(eval \
    $(BUILD)/benches/$(name): $(wildcard benches/*.hpp benches/$(name)/*.hpp)))

# libev exports an imitation of libevent's API, so the real one is linked first.
$(BUILD)/benches/timers: BENCH_LIBS = -levent_core -lev -luv
$(BUILD)/benches/timers: BENCH_PACKAGES = libboost-dev libev-dev libevent-dev libuv1-dev
$(BUILD)/benches/scale: $(wildcard benches/timers/*.hpp)

$(BUILD)/benches/servers: BENCH_PACKAGES = libboost-dev

# Part of the dispatch benchmark is Objective-C, and is built with the wrapper.
$(BUILD)/benches/dispatch_messages.o: benches/dispatch/messages.m benches/dispatch/sprite.h \
    include/tenure.h $(wildcard wrappers/objc/*.[hm]) | objc-tools
	@mkdir -p $(@D)
	$(OBJC_PLAIN) $(OBJC_FLAGS) -std=gnu11 -O2 $(OBJC_AS_ONE) -c $< -o $@

$(BUILD)/benches/dispatch: $(BUILD)/benches/dispatch_messages.o benches/dispatch/sprite.h
$(BUILD)/benches/dispatch: BENCH_FLAGS = -fno-ipa-icf
$(BUILD)/benches/dispatch: BENCH_LIBS = $(BUILD)/benches/dispatch_messages.o -lgnustep-base -lobjc

$(BUILD)/benches/chart: benches/chart/chart.cpp benches/harness.hpp
	@mkdir -p $(@D)
	$(BENCH_CXX) $< -o $@

.PHONY: $(BENCHES:%=bench/%) bench/chart
$(BENCHES:%=bench/%): bench/%: $(BUILD)/benches/% $(LIBRARY)
	@mkdir -p $(BENCH_RESULTS)
	BENCH_RESULTS=$(BENCH_RESULTS) $(RUNNER) $< $(ARGS)

# Redraws the chart from the latest run of bench/timers. A failure leaves the old one in place.
bench/chart: $(BUILD)/benches/chart
	@mkdir -p docs $(BENCH_RESULTS)
	$< $(BENCH_RESULTS)/timers.tsv > $(BENCH_RESULTS)/performance.svg
	cp $(BENCH_RESULTS)/performance.svg docs/

# Everything is built first and then run one at a time, so that even under -j nothing competes.
bench: $(BENCH_PROGRAMS) $(BUILD)/benches/chart
	@for name in $(BENCHES) chart; do $(MAKE) --no-print-directory bench/$$name || exit; done
