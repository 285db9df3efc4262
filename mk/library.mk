# make library        libpnet.so and libpnet.a, the library of api/pnet.h, in $(BUILD)/lib
# make test-library   tests/library against them, and its threads under ThreadSanitizer

API_SOURCES := $(wildcard api/*.c)
API_OBJECTS := $(API_SOURCES:%.c=$(BUILD)/obj/%.o)
LIB := $(BUILD)/lib

# It goes up whenever a program that was built on the old pnet.h would break.
INTERFACE := 0

ifeq ($(SYSTEM),Darwin)
SHARED := libpnet.dylib
SONAME := libpnet.$(INTERFACE).dylib
SHARED_FLAGS := -dynamiclib -install_name @rpath/$(SONAME) -Wl,-exported_symbol,'_pnet_*'
KEEP_PUBLIC := true # its linker has made the hidden names local
else
SHARED := libpnet.so
SONAME := $(SHARED).$(INTERFACE)
SHARED_FLAGS := -shared -Wl,-soname,$(SONAME)
OBJCOPY ?= objcopy
KEEP_PUBLIC := $(OBJCOPY) --localize-hidden --wildcard --keep-global-symbol='pnet_*'
endif

.PHONY: library test-library test-threads

all: library
library: $(LIB)/libpnet.a $(LIB)/$(SHARED)

# One object, so that the names inside it can be made local and never meet a program's own.
$(BUILD)/obj/pnet.o: $(API_OBJECTS) $(BUILD)/libpnet.a
	@$(CC) -r -nostdlib -o $@ $^
	@$(KEEP_PUBLIC) $@

$(LIB)/libpnet.a: $(BUILD)/obj/pnet.o
	@mkdir -p $(@D) && rm -f $@
	@$(AR) qcs $@ $<

$(LIB)/$(SONAME): $(BUILD)/obj/pnet.o
	@mkdir -p $(@D) && echo "  LD $@"
	@$(LINK) $(SHARED_FLAGS) -o $@ $< $(PNET_LIBS)

$(LIB)/$(SHARED): $(LIB)/$(SONAME)
	@ln -sf $(SONAME) $@

test-library: library $(BUILD)/library-calls $(BUILD)/pnet
	$(BUILD)/library-calls
	$(call unittest,tests/library)
	$(MAKE) BUILD=$(BUILD)/threads PLATFORM=posix CFLAGS='-O1 -g1 -fsanitize=thread' test-threads

$(BUILD)/library-calls: $(BUILD)/obj/tests/library/calls.o $(LIB)/$(SHARED)
	@$(LINK) -o $@ $< -L$(LIB) -Wl,-rpath,$(abspath $(LIB)) -lpnet -lcunit -lm -pthread

# Under PLATFORM=posix, since the loader would pick a function's version before the sanitizer is up.
# What happens inside GLib and Jansson is not instrumented, so their own locks cannot be judged.
test-threads: $(BUILD)/library-threads
	G_SLICE=always-malloc TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1' \
	  $< examples/first.pnet examples/essays.pnet examples/bank.pnet

$(BUILD)/library-threads: $(addprefix $(BUILD)/obj/tests/library/,threads.o glib_locks.o) \
                          $(LIB)/libpnet.a
	@$(LINK) -o $@ $^ $(PNET_LIBS) \
	  $$(sed -n 's/^WRAP([^,]*, \([a-z_]*\).*/-Wl,--wrap=\1/p' tests/library/glib_locks.c)

-include $(wildcard $(BUILD)/obj/tests/library/*.d) $(API_OBJECTS:.o=.d)
