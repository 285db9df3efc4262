# make lint-pnet   checks that the examples, and the pnet blocks of the README and docs/, are formatted

.PHONY: lint-pnet

lint: lint-pnet

lint-pnet: $(BUILD)/pnet
	@PYTHONDONTWRITEBYTECODE=1 $(PYTHON) tools/check_layout.py $< $(call find,examples,*.pnet) \
	  $(wildcard README.md) $(call find,docs,*.md) $(call find,docs,*.pnet)
