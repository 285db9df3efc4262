# make bench   times whole processes on a memory file system; BENCH='build score' picks some

.PHONY: bench

bench: $(BUILD)/pnet
	PNET=$(abspath $<) PYTHONDONTWRITEBYTECODE=1 $(PYTHON) tests/bench/run.py $(BENCH)
