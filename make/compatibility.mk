# The programs of past releases, on today's library. See tests/release/compatibility/README.md.

RELEASES := tests/release/compatibility
COMPATIBILITY := $(BUILD)/compatibility
COMPATIBILITY_RUNS := $(foreach archive,$(wildcard $(RELEASES)/*.tar.gz), \
    $(addprefix $(archive:$(RELEASES)/%.tar.gz=%)/,binary source))
TODAYS_FILES := $(shell find include wrappers -type f)

# The stem is RELEASE/binary or RELEASE/source.
$(COMPATIBILITY)/%/unpacked: $(wildcard $(RELEASES)/*)
	@$(RELEASES)/unpack $(*D) $(*F) $(@D)
	@touch $@

$(patsubst %,$(COMPATIBILITY)/%/unpacked,$(filter %/source,$(COMPATIBILITY_RUNS))): $(TODAYS_FILES)

.PHONY: test-compatibility $(COMPATIBILITY_RUNS:%=test-compatibility/%)
test: test-compatibility
test-compatibility: $(COMPATIBILITY_RUNS:%=test-compatibility/%)

# The library's path is absolute, so the old Makefile takes it as it is and never runs cargo.
$(COMPATIBILITY_RUNS:%=test-compatibility/%): test-compatibility/%: $(COMPATIBILITY)/%/unpacked \
    $(LIBRARY)
	@$(MAKE) -C $(<D) -f Makefile -f $(abspath $(RELEASES))/$(*D).mk sample \
	    BUILD=target LIB_DIR=$(abspath $(LIB_DIR)) \
	    CFLAGS='$(CFLAGS) -O0 -g0' CXXFLAGS='$(CXXFLAGS) -O0 -g0' >$(<D)/output.log 2>&1 || \
	    { tail -n 40 $(<D)/output.log; exit 1; }
	@echo "ok the programs of $(*D) run on today's library ($(*F) compatibility)"
