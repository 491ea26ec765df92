# Installing the library, and packing it as an archive.

PREFIX ?= /usr/local
LIBDIR ?= lib
DIST_NAME = tenure-$(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)-$(shell uname -sm | \
    tr 'A-Z ' 'a-z-')
DIST_DIR ?= dist

.PHONY: install dist

# Root seldom has a Rust toolchain, so under sudo this installs what `make` has built.
install: $(if $(SUDO_USER),,$(LIBRARY))
	DESTDIR='$(DESTDIR)' scripts/install '$(PREFIX)' '$(LIBDIR)'

dist: $(LIBRARY)
	@mkdir -p '$(DIST_DIR)'
	stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
	    DESTDIR="$$stage" scripts/install /$(DIST_NAME) >/dev/null && \
	    tar -C "$$stage" --owner=0 --group=0 -czf '$(DIST_DIR)/$(DIST_NAME).tar.gz' $(DIST_NAME)
