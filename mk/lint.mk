# make lint     formatters' checks, linters and type checks, for every language in the project
# make format   lays out the C and Python
# Other parts add their own checks as prerequisites of `lint`.

C_FILES := $(call find,base runtime grammar compiler jobs servers cli tests tools,*.[ch]) \
           $(wildcard api/*.[ch])
PYTHON_FILES := $(call find,api/python examples tests tools,*.py)
SHELL_FILES = .ci/run $(shell grep -rlE '^\#!.*sh$$' tools tests)
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

.PHONY: lint lint-format lint-types lint-tidy lint-python lint-shell format

lint: lint-format lint-types lint-tidy lint-python lint-shell

lint-format: packages
	@clang-format --dry-run -Werror $(C_FILES)

lint-types: $(GENERATED_HEADERS) $(PARSERS) $(SCANNERS)
	@for compiler in gcc 'clang -Wcomma'; do echo "  TYPES $$compiler"; \
	  $$compiler $(PNET_CPPFLAGS) $(PNET_CFLAGS) -Werror -fsyntax-only \
	    $(sort $(LIBRARY_SOURCES) $(PLATFORM_SOURCES)) $(CLI_SOURCES) $(wildcard api/*.c tools/*.c) \
	    $(PARSERS) $(SCANNERS) || exit; done

lint-tidy: $(TIDY_STAMPS)

# A header may have a fault of its own, or cause one, so any change to one checks all again.
$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES)) | $(GENERATED_HEADERS)
	@mkdir -p $(@D) && echo "  TIDY $<"
	@clang-tidy --quiet $< -- $(PNET_CPPFLAGS) $(PNET_CFLAGS) > $@.log 2>&1 || { cat $@.log; false; }
	@touch $@

lint-python: packages
	$(PYTHON) -m black --quiet --check --line-length 100 $(PYTHON_FILES)
	$(PYTHON) -m flake8 --max-line-length 100 --extend-ignore E203 $(PYTHON_FILES)
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(wildcard examples/*.py tools/*.py tests/bench/*.py)

lint-shell: packages
	shellcheck $(SHELL_FILES)

format:
	clang-format -i $(C_FILES)
	$(PYTHON) -m black --quiet --line-length 100 $(PYTHON_FILES)
