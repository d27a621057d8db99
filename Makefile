# Only forwards. Options for `hit run` go in HIT_ARGS: make check HIT_ARGS="-R memory -v"
BUILD ?= build
# Debian's, which sees the packages that scripts/packages.sh installs.
PYTHON ?= /usr/bin/python3

.PHONY: check perf test test-cpu toolchains bench lint
.NOTPARALLEL:

check perf:
	@sh scripts/packages.sh install $@
	@cmake -S . -B "$(BUILD)" -DHIT_PLATFORM="$(HIT_PLATFORM)" \
	  $$(test -f "$(BUILD)/CMakeCache.txt" || ! command -v ninja >/dev/null || echo -GNinja)
	@cmake --build "$(BUILD)" --target $@

test:
	@sh scripts/packages.sh install test
	$(PYTHON) -m pytest -n auto --dist loadfile -q

test-cpu:
	@sh scripts/packages.sh install test-cpu
	$(PYTHON) -m pytest -n auto --dist loadfile -q \
	  tests/harness/test_cpu_*.py tests/harness/test_runtime.py tests/harness/test_sanitize.py

# make toolchains TOOLCHAINS_ARGS="7.2 --run 'make test'"
toolchains:
	@sh scripts/packages.sh install toolchains
	$(PYTHON) scripts/toolchains.py $(TOOLCHAINS_ARGS)

bench:
	@sh scripts/packages.sh install bench
	$(PYTHON) -m bench $(BENCH_ARGS)

lint:
	@sh scripts/packages.sh install lint
	$(PYTHON) scripts/lint.py
