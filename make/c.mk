# Every C file in a folder of tests/c or c_examples is a program that passes by exiting with 0.

C_PROGRAMS := $(basename $(wildcard tests/c/*/*.c c_examples/*/*.c))
C_FOLDERS := $(sort $(patsubst %/,%,$(dir $(C_PROGRAMS))))

# These folders are run by sanitize.mk, soak.mk, servers.mk and test-no-memory.
C_RUN_ELSEWHERE := tests/c/sanitizer tests/c/soak c_examples/servers tests/c/memory

# A build of 0.1 has programs where some of the folders belong.
$(shell find $(BUILD)/tests/c -maxdepth 1 -type f -delete 2>/dev/null)

$(C_PROGRAMS:%=$(BUILD)/%): $(BUILD)/%: %.c $(HEADERS) $(C_TEST_HEADERS) | $(LIBRARY)
	@mkdir -p $(@D)
	$(if $(C_PACKAGES),@scripts/need $(C_PACKAGES))
	$(CC) $(C_FLAGS) $< -o $@ $(C_LIBS) $(LINK)

# `make run/tests/c/timers` runs a whole folder.
.PHONY: $(C_FOLDERS:%=run/%) test-no-memory
$(foreach folder,$(C_FOLDERS),$(eval \
    run/$(folder): $(addprefix run/,$(filter $(folder)/%,$(C_PROGRAMS)))))

test-native: $(addprefix run/,$(filter-out $(C_RUN_ELSEWHERE),$(C_FOLDERS)))

# They replace malloc, or limit or measure memory, so they cannot run under the sanitizers.
test: test-no-memory
test-no-memory: run/tests/c/memory
