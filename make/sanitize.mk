# test-native again, under ASan, LSan and UBSan, against a library that is instrumented too.

RUST_HOST = $(shell rustc --print host-tuple)
ASAN_DIR = target/asan/$(RUST_HOST)/debug
ASAN_FLAGS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: sanitize sanitize-canary
test: sanitize

# RUSTC_BOOTSTRAP unlocks -Zsanitizer on stable Rust. --target keeps it off the build scripts.
sanitize:
	RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zsanitizer=address -Cforce-frame-pointers" CARGO_INCREMENTAL=0 \
	    cargo rustc --quiet --lib --crate-type cdylib --target $(RUST_HOST) --target-dir target/asan
	UBSAN_OPTIONS=print_stacktrace=1 $(MAKE) --no-print-directory sanitize-canary test-native \
	    test-asio BUILD=target/asan/native LIB_DIR=$(ASAN_DIR) SANITIZE="$(ASAN_FLAGS)"

# A run that finds nothing counts only if a fault inside the library would have been found.
sanitize-canary: $(BUILD)/tests/c/sanitizer/canary
	$< 2>&1 | grep -A12 'ERROR: AddressSanitizer: heap-buffer-overflow' | grep -q '#0 .*src/'
