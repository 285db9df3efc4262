# make test       the units (CUnit), then the program as users run it (tests/program)
# make sanitize   the same under AddressSanitizer and UndefinedBehaviorSanitizer
# make test-posix the same with platform_posix.c, which systems other than Linux use
# UNITS=word and TESTS='test_build*' narrow them down.

UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)
SANITIZE := -O1 -g -DPNET_SANITIZED -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
TESTS ?= test_*

# $(call unittest,FOLDER) runs the Python tests in a folder, with tests/support.py at hand.
# Another Python and a further folder of packages may follow.
unittest = PNET=$(abspath $(BUILD)/pnet) PYTHONPATH=tests$(if $(3),:$(3)) PYTHONDONTWRITEBYTECODE=1 \
  $(or $(2),$(PYTHON)) -m unittest discover -s $(1) -p '$(TESTS).py'

.PHONY: test test-units test-program test-posix sanitize

test: test-units test-program

test-units: $(BUILD)/units
	$(BUILD)/units $(UNITS)

test-program: $(BUILD)/pnet
	$(call unittest,tests/program)

test-posix: packages
	$(MAKE) BUILD=$(BUILD)/posix PLATFORM=posix test

sanitize: packages
	G_SLICE=always-malloc $(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' test

$(BUILD)/units: $(UNIT_OBJECTS) $(BUILD)/libpnet.a
	@echo "  LD $@"
	@$(LINK) -o $@ $^ $(PNET_LIBS) -lcunit

-include $(UNIT_OBJECTS:.o=.d)
