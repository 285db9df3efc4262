# make browser   tests the report and the editor in headless Chromium
# make firefox   runs some of those tests in Debian's Firefox. Debian has no geckodriver, so that is
#                installed from conda-forge into $(BUILD)/geckodriver.

.PHONY: browser firefox lint-pages

browser: $(BUILD)/pnet
	$(call unittest,tests/browser)

firefox: override TESTS := firefox
firefox: $(BUILD)/pnet
	@tools/peers $(abspath $(BUILD))/geckodriver geckodriver
	PATH="$(abspath $(BUILD))/geckodriver/bin:$$PATH" $(call unittest,tests/browser)

lint: lint-pages

# A Node.js that is not Debian's does not look where Debian keeps the modules of its eslint.
lint-pages: packages
	NODE_PATH=/usr/share/nodejs eslint --format unix --no-eslintrc --config mk/eslint.json servers/editor/page runtime/plots
