# make wheel         the Python package with the library inside, as $(BUILD)/pnet-VERSION-*.whl
# make test-python   installs that, and runs mypy and tests/python on it
# pandas and Dask for those come from conda-forge, into $(PNET_PEERS)-python.

PYTHON_PACKAGES := python pandas pyarrow dask-core distributed pip setuptools mypy pandas-stubs \
                   types-setuptools
PANDAS_HOME = $(PNET_PEERS)-python
SITE = $(abspath $(BUILD)/site)

.PHONY: wheel bundle-library python-site test-python

wheel: library
	@rm -f $(BUILD)/pnet-*.whl
	+$(PYTHON) -m pip wheel --quiet --no-deps --no-index --no-build-isolation -w $(BUILD) api/python

# For api/python/setup.py.
bundle-library: $(LIB)/$(SONAME)
	cp $< "$(BUNDLED)"
	strip -S "$(BUNDLED)"

python-site: wheel
	@tools/peers $(PANDAS_HOME) $(PYTHON_PACKAGES)
	@rm -rf $(SITE)
	$(PYTHON) -m pip install --quiet --no-deps --no-index --root-user-action ignore --target $(SITE) \
	  $(BUILD)/pnet-*.whl

test-python: python-site $(BUILD)/pnet
	$(PANDAS_HOME)/bin/mypy --strict --cache-dir $(BUILD)/mypy-package api/python/pnet \
	  api/python/setup.py
	$(call unittest,tests/python,$(PANDAS_HOME)/bin/python,$(SITE))
