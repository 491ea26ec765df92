# A program's own sanitizers, with the ordinary release library. sanitize.mk instruments the library.
# `make test-sanitizers/clang-thread` runs one pair, against the shared library and the static one.

SCENES := $(BUILD)/tests/release/sanitizers
SCENE_BUILDS := $(foreach compiler,gcc clang,$(addprefix $(compiler)-,thread address leak))
SCENE_CXX_gcc := g++
SCENE_CXX_clang := clang++

# These take a name such as gcc-thread.
scene_cc = $(firstword $(subst -, ,$1))
scene_flag = -fsanitize=$(lastword $(subst -, ,$1))
scene_cxx = $(SCENE_CXX_$(call scene_cc,$1)) $(call scene_flag,$1)

.PHONY: test-sanitizers sanitizer-runtimes $(SCENE_BUILDS:%=test-sanitizers/%)
test: test-sanitizers
test-sanitizers: $(SCENE_BUILDS:%=test-sanitizers/%)

sanitizer-runtimes:
	@scripts/need clang libclang-rt-dev

$(SCENES)/%/c.o: tests/release/sanitizers/scenes.c $(HEADERS) tests/c/check.h | sanitizer-runtimes
	@mkdir -p $(@D)
	$(call scene_cc,$*) $(call scene_flag,$*) -std=c99 $(WARNINGS) -Iinclude -c $< -o $@

$(SCENES)/%/cpp.o: tests/release/sanitizers/scenes.cpp wrappers/cocos2d-x/base/CCRef.cpp \
    wrappers/cocos2d-x/base/CCRef.h $(HEADERS) tests/c/check.h | sanitizer-runtimes
	@mkdir -p $(@D)
	$(call scene_cxx,$*) -std=c++17 $(WARNINGS) -Iinclude -Iwrappers/cocos2d-x -c $< -o $@

$(SCENE_BUILDS:%=test-sanitizers/%): test-sanitizers/%: $(SCENES)/%/c.o $(SCENES)/%/cpp.o $(LIBRARY)
	for program in $(SCENES)/$*/c $(SCENES)/$*/cpp; do \
	    $(call scene_cxx,$*) $$program.o -o $$program-shared $(LINK) && \
	    $(call scene_cxx,$*) $$program.o -o $$program-static $(LIB_DIR)/libtenure.a \
	        -Wl,--gc-sections,--strip-debug -pthread -ldl || exit; \
	done
	for kind in shared static; do \
	    tests/release/sanitizers/check $(lastword $(subst -, ,$*)) \
	        $(SCENES)/$*/c-$$kind $(SCENES)/$*/cpp-$$kind || exit; \
	done
