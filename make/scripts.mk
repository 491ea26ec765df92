# The scripts that fetch what the build lacks, against stand-ins for apt.

.PHONY: test-scripts
test: test-scripts
test-scripts:
	tests/release/scripts/need.sh
	tests/release/scripts/new-boost.sh
