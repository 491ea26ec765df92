# Two examples, built in silence so that only their own output shows.

DEMO_FRAMES := $(BUILD)/c_examples/basics/frame_loop
DEMO_ZONE := $(BUILD)/c_examples/timers/mmo_zone

demo:
	@$(MAKE) --silent --no-print-directory $(DEMO_FRAMES) $(DEMO_ZONE)
	@$(DEMO_FRAMES)
	@$(DEMO_ZONE) 1000000
