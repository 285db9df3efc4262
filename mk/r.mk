# make r-package   the R package with the library's sources inside, as $(BUILD)/pnet_VERSION.tar.gz
# make r-library   installs that into $(BUILD)/r, for test-r and for `make bench BENCH=r`
# make test-r      R CMD check with testthat, the linters, and tests/r

R_PACKAGE := $(BUILD)/pnet_$(VERSION).tar.gz
R_LIBRARY := $(abspath $(BUILD)/r)
R_C_FILES := $(wildcard api/r/src/*.c)
R_CPPFLAGS = -Iapi -isystem $$(Rscript -e 'cat(R.home("include"))') $(LIBRARY_CPPFLAGS)

.PHONY: r-package r-library test-r check-r lint-r

# api/r/tools/pnet has links to the library's sources, which R CMD build follows. One to all of api/
# would lead in a circle, so each of its files has its own.
r-package: | packages
	@for file in api/*.[ch]; do [ -e api/r/tools/pnet/$$file ] || \
	  { echo "run: ln -s ../../../../../$$file api/r/tools/pnet/api/" >&2; exit 1; }; done
	@grep -qx 'Version: $(VERSION)' api/r/DESCRIPTION || \
	  { echo "api/r/DESCRIPTION must have version $(VERSION)" >&2; exit 1; }
	@mkdir -p $(BUILD)
	cd $(BUILD) && R CMD build "$(CURDIR)/api/r"

r-library: r-package
	@mkdir -p $(R_LIBRARY)
	_R_SHLIB_BUILD_OBJECTS_SYMBOL_TABLES_=TRUE R CMD INSTALL --library=$(R_LIBRARY) $(R_PACKAGE) \
	  > $(R_LIBRARY)/install.log 2>&1 || { cat $(R_LIBRARY)/install.log; false; }

test-r: check-r lint-r $(BUILD)/pnet
	R_LIBS=$(R_LIBRARY):$$R_LIBS $(call unittest,tests/r)

# The empty repository keeps the check off the network.
check-r: r-library
	@mkdir -p $(R_LIBRARY)/src/contrib && : > $(R_LIBRARY)/src/contrib/PACKAGES
	@echo 'options(repos = c(CRAN = "file://$(R_LIBRARY)"))' > $(R_LIBRARY)/profile.R
	R_PROFILE_USER=$(R_LIBRARY)/profile.R R CMD check --no-manual --output=$(BUILD) \
	  --library=$(R_LIBRARY) --install=check:$(R_LIBRARY)/install.log $(R_PACKAGE)
	@grep -qx 'Status: OK' $(BUILD)/pnet.Rcheck/00check.log

lint-r: r-library
	R_LIBS=$(R_LIBRARY):$$R_LIBS Rscript -e 'found <- lintr::lint_package("api/r")' \
	  -e 'print(found); quit(status = length(found) > 0)'
	$(CC) $(R_CPPFLAGS) $(PNET_CFLAGS) -Werror -fsyntax-only $(R_C_FILES)
