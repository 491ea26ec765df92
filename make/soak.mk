# The long checks of `make soak`.

FUZZ_SECONDS ?= 1200
SOAK_PARTS := soak-churn soak-threads soak-valgrind soak-tsan soak-fuzz

.PHONY: soak $(SOAK_PARTS)

soak: $(SOAK_PARTS)
soak-churn: run/tests/c/soak/week
soak-threads: run/tests/c/soak/short_threads

soak-valgrind:
	@scripts/need valgrind
	$(MAKE) --no-print-directory $(addprefix run/,$(basename \
	    $(wildcard c_examples/*/*.c c_examples/*/*.cpp))) \
	    RUNNER="valgrind --quiet --leak-check=full --error-exitcode=1"

soak-tsan:
	scripts/tsan/run.sh

soak-fuzz:
	fuzz/run.sh $(FUZZ_SECONDS)
