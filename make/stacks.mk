# The stacks that tracking records, under both compilers' frames. The library walks them itself only
# on Linux, and these read their own stacks, so they do not run under the sanitizers.

STACKS := $(BUILD)/tests/c/diagnostics/stacks
STACKS_FLAGS := -std=c99 -O2 -g $(WARNINGS) -Iinclude
PLUGIN_FRAME_a := 1024
PLUGIN_FRAME_b := 2048

$(STACKS)/plugin-%.so: tests/c/diagnostics/stacks/plugin.c
	@mkdir -p $(@D)
	$(CC) $(STACKS_FLAGS) -DNAME=plugin_$* -DFRAME_BYTES=$(PLUGIN_FRAME_$*) -shared -fPIC \
	    -Wl,--build-id $< -o $@

$(STACKS)/host-%: tests/c/diagnostics/stacks/host.c $(HEADERS) $(C_TEST_HEADERS) | $(LIBRARY)
	@mkdir -p $(@D)
	@scripts/need $*
	$* $(STACKS_FLAGS) $< -o $@ -Wl,-z,now $(LINK) -ldl

.PHONY: test-stacks
test: test-stacks
test-stacks: $(STACKS)/host-gcc $(STACKS)/host-clang $(STACKS)/plugin-a.so $(STACKS)/plugin-b.so \
    $(LIBRARY)
	for host in $(filter $(STACKS)/host-%,$^); do \
	    $$host $(STACKS)/plugin-a.so $(STACKS)/plugin-b.so $(STACKS)/plugin.so || exit; \
	done
