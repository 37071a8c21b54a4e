# Shortcuts over CMake's presets. Each installs the Debian packages that it lacks.
#   make              the driver and the command, build/bin/tessera
#   make demo         render the gallery to a PNG
#   make test         all tests, with a fixed sample of piglit
#   make conformance  all of piglit that applies           (ARGS='--help')
#   make bench        compare speed with llvmpipe          (ARGS='--help')
#   make sanitize     the compiler's tests under ASan and UBSan
#   make lint         formatting and static checks
#   make install      into PREFIX
PREFIX ?= /usr/local
WERROR ?= OFF
ARGS ?=

NEED := scripts/install-packages
BUILD := cmake --build --preset default

.PHONY: driver configure demo test conformance bench sanitize lint install clean
.NOTPARALLEL:

driver: configure
	$(BUILD) --target driver

configure:
	@$(NEED) build
	@cmake --preset default -DTESSERA_WERROR=$(WERROR) --log-level=WARNING >/dev/null

demo: configure
	$(BUILD) --target demo

test: configure
	@$(NEED) test
	$(BUILD)
	ctest --preset default

conformance: driver
	@$(NEED) test
	python3 -B -m tests.conformance $(ARGS)

bench: configure
	@$(NEED) bench
	$(BUILD) --target benchmarks
	python3 -B -m bench $(ARGS)

sanitize:
	@$(NEED) build
	@cmake --preset sanitize --log-level=WARNING >/dev/null
	cmake --build --preset sanitize
	ctest --preset sanitize

lint:
	@$(NEED) build lint
	scripts/lint

install: driver
	cmake --install build --prefix "$(PREFIX)" --strip

clean:
	rm -rf build build-sanitize build-lint
