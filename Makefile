# Shortcuts over CMake's presets. Each installs the Debian packages that it lacks.
#   make              the driver and the command, build/bin/tessera
#   make demo         render the gallery to a PNG
#   make test         all tests, with a fixed sample of piglit
#   make conformance  all of piglit that applies           (ARGS='--help')
#   make bench        compare speed with llvmpipe          (ARGS='--help')
#   make sanitize     the compiler's tests under ASan and UBSan
#   make test-arm64   the same tests, built for AArch64 and run under qemu
#   make lint         formatting and static checks
#   make install      into PREFIX
#   make deb          a Debian package, in build/
#   make portable     a tarball and a wheel for glibc 2.28, in build-portable/ (needs micromamba)
PREFIX ?= /usr/local
WERROR ?= OFF
ARGS ?=

NEED := scripts/install-packages
BUILD := cmake --build --preset default

.PHONY: driver configure demo test conformance bench sanitize test-arm64 lint install deb portable clean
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
	ctest --preset default --parallel $$(nproc)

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
	ctest --preset sanitize --parallel $$(nproc)

test-arm64:
	@$(NEED) build arm64
	@cmake -S tests/arm64 -B build/arm64 -G Ninja >/dev/null
	cmake --build build/arm64 --target check

lint:
	@$(NEED) build lint
	scripts/lint

install: driver
	cmake --install build --prefix "$(PREFIX)" --strip

deb: driver
	cd build && cpack -G DEB

portable:
	@$(NEED) build
	packaging/build-portable

clean:
	rm -rf build build-debug build-fuzz build-lint build-portable build-sanitize build-thread
