# A Boost of at least 1.81, beside the system's. A rule that wants it takes `new-boost` as an
# order-only prerequisite, and compiles with $(NEW_BOOST_FLAGS).

NEW_BOOST ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tenure/new-boost
NEW_BOOST_FLAGS = -isystem '$(NEW_BOOST)'

.PHONY: new-boost
new-boost:
	@scripts/new-boost '$(NEW_BOOST)'
