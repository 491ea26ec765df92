# tenure-port, the command that puts the drop-ins into an engine's tree.

PORT := target/release/tenure-port
PORT_MANIFEST := --manifest-path port/Cargo.toml

$(PORT): port/Cargo.toml $(wildcard port/src/*)
	@cargo build $(PORT_MANIFEST) --target-dir target --release --quiet
	@touch $@

library dist test-packaging/installed: $(PORT)
install: $(if $(SUDO_USER),,$(PORT))

.PHONY: test-port test-port/command test-port/links lint-port
test: test-port
test-port: test-port/command test-port/links

test-port/command:
	cargo test $(PORT_MANIFEST) --target-dir target/port --quiet

test-port/links: packaging-tools $(LIBRARY) $(PORT)
	tests/port/links.sh

lint: lint-port
lint-port:
	cargo fmt $(PORT_MANIFEST) --check
	cargo clippy $(PORT_MANIFEST) --target-dir target/port --quiet --all-targets -- -D warnings
