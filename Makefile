# Everything that is generated goes under $(BUILD). The parts in mk/ add tests, linters and the like.

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O3 -g

include mk/system.make

LIBRARIES := glib-2.0 gsl sleef jansson zlib
HEADER_LIBRARIES := libmicrohttpd libxxhash
WARNINGS := -Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes -Wshadow -Wformat=2 \
            -Wno-format-nonliteral -Werror=implicit-function-declaration

# Tables must not depend on how a loop was compiled, so nothing is fused into one rounding.
# The same objects serve the program and the shared library.
# These are expanded late: `make setup demo` installs the libraries in the same run.
PNET_CPPFLAGS = -I. -I$(BUILD)/gen -DPNET_VERSION='"$(VERSION)"' $(SYSTEM_CPPFLAGS) $(LIBRARY_CPPFLAGS)
PNET_CFLAGS = -std=c11 -pthread -fPIC -fvisibility=hidden \
              -ffp-contract=off -fno-math-errno -fno-trapping-math $(WARNINGS)
PNET_LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lcsv -lm -pthread
LIBRARY_CPPFLAGS = $(eval LIBRARY_CPPFLAGS := \
  $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) $(HEADER_LIBRARIES))))$(LIBRARY_CPPFLAGS)
COMPILE = $(CC) $(PNET_CPPFLAGS) $(CPPFLAGS) $(PNET_CFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(SYSTEM_LDFLAGS) $(LDFLAGS)

find = $(sort $(shell find $(1) -name '$(2)'))
PARSERS := $(patsubst %.y,$(BUILD)/gen/%.tab.c,$(wildcard grammar/*.y))
SCANNERS := $(patsubst %.l,$(BUILD)/gen/%.lex.c,$(wildcard grammar/*.l))
GENERATED_HEADERS := $(PARSERS:.c=.h)
PLATFORM_SOURCES := $(wildcard base/platform_*.c)
LIBRARY_SOURCES := $(filter-out $(PLATFORM_SOURCES),$(call find,base runtime grammar compiler jobs,*.c)) \
                   base/platform_$(PLATFORM).c
CLI_SOURCES := $(call find,cli servers,*.c)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/obj/%.o) $(PARSERS:.c=.o) $(SCANNERS:.c=.o)
CLI_OBJECTS := $(CLI_SOURCES:%.c=$(BUILD)/obj/%.o)

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(CORES)
endif
.DELETE_ON_ERROR:
.SECONDARY: $(PARSERS) $(SCANNERS) $(GENERATED_HEADERS)
.PHONY: all setup demo clean packages

all: $(BUILD)/pnet

# `make setup GOAL...` installs what those goals need, and all else waits for it.
setup:
	@tools/packages install build $(filter-out setup,$(MAKECMDGOALS))

packages: $(filter setup,$(MAKECMDGOALS))
	@CC='$(CC) $(SYSTEM_CPPFLAGS) $(CPPFLAGS)' BISON='$(BISON)' FLEX='$(FLEX)' tools/packages check

$(BUILD)/pnet: $(CLI_OBJECTS) $(BUILD)/libpnet.a
	@echo "  LD $@"
	@$(LINK) -o $@ $^ $(PNET_LIBS)

$(BUILD)/libpnet.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c Makefile | packages $(GENERATED_HEADERS)
	@mkdir -p $(@D) && echo "  CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c Makefile | $(GENERATED_HEADERS)
	@echo "  CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/gen/%.tab.c $(BUILD)/gen/%.tab.h: %.y | packages
	@mkdir -p $(@D)
	$(BISON) -Wall -Werror --defines=$(BUILD)/gen/$*.tab.h -o $(BUILD)/gen/$*.tab.c $<

$(BUILD)/gen/%.lex.c: %.l | packages
	@mkdir -p $(@D)
	$(FLEX) -o $@ $<

demo: $(BUILD)/pnet
	$(BUILD)/pnet build examples/first.pnet -o $(BUILD)/demo
	@cd $(BUILD)/demo && tail -n +1 *.csv

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(LIBRARY_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)
