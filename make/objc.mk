# The Objective-C API. It runs on GNUstep with gcc, and with clang and blocks. GCC's runtime cannot
# link ARC code, so that is only type-checked. GNUstep leaks by design, so no sanitizer runs here.

OBJC_SOURCES := $(wildcard wrappers/objc/*.m)
OBJC_HEADERS := include/tenure.h tests/c/check.h $(wildcard wrappers/objc/*.h tests/objc/*.h)
OBJC_BUILD := $(BUILD)/objc
OBJC_FLAGS = -g -Wall -Wextra -Wshadow -Werror -Iinclude -Iwrappers/objc $(FOUNDATION_FLAGS)

# Foundation's headers are most of the build, so only one compiler takes the files one by one.
OBJC_AS_ONE := $(addprefix -include ,$(OBJC_SOURCES))
OBJC_OBJECTS := $(OBJC_SOURCES:%.m=$(OBJC_BUILD)/%.o)
OBJC_PROGRAMS := tests/objc/api $(basename $(wildcard c_examples/objc/*.m))

ifeq ($(SHARED_SUFFIX),dylib)
OBJC_PLAIN := clang
OBJC_BLOCKS := clang
OBJC_ARC := clang -fobjc-arc
FOUNDATION_LIBS := -framework Foundation
else
FOUNDATION_FLAGS = $(patsubst -I%,-isystem %,$(filter -D% -I/% -f%, \
    $(shell gnustep-config --objc-flags)))
FOUNDATION_LIBS = $(shell gnustep-config --base-libs)
GCC_RUNTIME = $(shell gcc -print-file-name=include)
OBJC_PLAIN := gcc
OBJC_BLOCKS = clang -fblocks -isystem tests/objc/blocks -idirafter $(GCC_RUNTIME)
BLOCKS_LIBS := -lBlocksRuntime
OBJC_ARC = $(OBJC_BLOCKS) -fobjc-runtime=gnustep-1.8 -fobjc-arc -isystem $(OBJC_BUILD)/arc \
    -isystem tests/objc/runtimes

OBJC_AS_APPLE := -DTN_HAS_ASSOCIATIONS=1 -include tests/objc/runtimes/associations.h

test-objc-arc: $(OBJC_BUILD)/arc/objc/runtime.h
endif

.PHONY: objc-tools test-objc test-objc-arc
test: test-objc
test-objc: $(OBJC_PROGRAMS:%=run/objc/%) run/objc/blocks test-objc-arc

objc-tools:
	@scripts/need clang gobjc gnustep-make libgnustep-base-dev libblocksruntime-dev

# gcc's default for Objective-C is C89 with extensions, and the shipped files have to build in it.
$(OBJC_BUILD)/tests/objc/api.o: OBJC_FLAGS += -std=gnu99

$(OBJC_BUILD)/%.o: %.m $(OBJC_HEADERS) | objc-tools
	@mkdir -p $(@D)
	$(OBJC_PLAIN) $(OBJC_FLAGS) -c $< -o $@

# A project that lists the first release's files by name must still link, so one example has only those.
OBJC_FIRST_FILES := Callback Errors Object RunLoopSource Scheduler Timer TimerQueue Watch
$(filter-out %/heartbeat,$(OBJC_PROGRAMS:%=$(OBJC_BUILD)/%)): $(OBJC_OBJECTS)

$(OBJC_PROGRAMS:%=$(OBJC_BUILD)/%): %: %.o $(OBJC_FIRST_FILES:%=$(OBJC_BUILD)/wrappers/objc/TN%.o) \
    | $(LIBRARY)
	$(OBJC_PLAIN) $^ -o $@ $(FOUNDATION_LIBS) $(LINK)

$(OBJC_BUILD)/blocks: tests/objc/api.m $(OBJC_SOURCES) $(OBJC_HEADERS) | objc-tools $(LIBRARY)
	@mkdir -p $(@D)
	$(OBJC_BLOCKS) $(OBJC_FLAGS) $(OBJC_AS_ONE) $< -o $@ $(BLOCKS_LIBS) $(FOUNDATION_LIBS) $(LINK)

# ARC forbids the one line of GCC's runtime header that reads an object's class directly.
$(OBJC_BUILD)/arc/objc/runtime.h: | objc-tools
	@mkdir -p $(@D)
	cp $(GCC_RUNTIME)/objc/*.h $(@D)
	sed -i 's/return object->class_pointer;/return Nil;/' $@

OBJC_CHECK = $(OBJC_ARC) $(OBJC_FLAGS) -fsyntax-only

# ARC as on Apple's runtime, then ARC and manual counting as on libobjc2.
test-objc-arc: objc-tools
	$(OBJC_CHECK) $(OBJC_AS_APPLE) $(OBJC_AS_ONE) -x objective-c /dev/null
	$(OBJC_CHECK) $(OBJC_AS_ONE) -x objective-c /dev/null
	$(OBJC_CHECK) $(OBJC_AS_ONE) -fno-objc-arc -DTN_HAS_WEAK=1 -x objective-c /dev/null
	$(OBJC_CHECK) -fmodules -fmodules-cache-path=$(OBJC_BUILD)/modules tests/objc/module.m
