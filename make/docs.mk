# The manual's code samples compile, and its relative links lead somewhere.

PAGES := $(wildcard README.md CONTRIBUTING.md docs/*.md tests/release/*/README.md)
SAMPLE_FLAGS = $(WARNINGS) -Iinclude
SAMPLE_DIALECT = c++17
samples/docs/cpp.md: SAMPLE_DIALECT = c++20

.PHONY: docs-tools test-docs $(PAGES:%=samples/%)
test: test-docs

test-docs: $(PAGES:%=samples/%)
	@tests/release/docs/links.sh $(PAGES)

docs-tools: objc-tools
	@scripts/need libboost-dev libuv1-dev

$(PAGES:%=samples/%): samples/%: docs-tools
	@COMPILE_c='$(CC) -x c -std=gnu99 $(SAMPLE_FLAGS)' \
	COMPILE_cpp='$(CXX) -x c++ -std=$(SAMPLE_DIALECT) $(SAMPLE_FLAGS) -Iwrappers/cocos2d-x' \
	COMPILE_objc='$(OBJC_BLOCKS) -x objective-c $(OBJC_FLAGS)' \
	    tests/release/docs/samples.sh $*
