# What runs of 0.1, in the terms of its own Makefile: every example, and a sample of the tests.

.PHONY: sample
sample: $(C_PROGRAMS:%=run/%) test-cpp-native run/tests/cocos2x/api test-servers cocos-traces \
    run/tests/cocos/wrapper run/objc/examples/heartbeat
