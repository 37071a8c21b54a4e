# Shortcuts over CMake's presets. Each installs the Debian packages that it lacks.
#   make              the driver and the whole command, build/bin/tessera
#   make demo         render the gallery to a PNG
#   make test         all tests, with a fixed sample of piglit
#   make conformance  all of piglit that applies           (ARGS='--help')
#   make cts          Khronos's conformance lists          (ARGS='BUILD_OF_THE_SUITE')
#   make bench        compare speed with llvmpipe          (ARGS='--help')
#   make sanitize     the compiler's and the API's tests, the seeded fuzzing and the hashes, under ASan and UBSan
#   make test-threads the tests of threads, under TSan
#   make test-arm64   the JIT's tests and the hashes, built for AArch64 and run under qemu
#   make same-bits    the hashes in every build, on every target
#   make hashes       rewrite the hashes, after a change that is meant to alter pixels
#   make lint         formatting and static checks
#   make install      into PREFIX
#   make deb          a Debian package, in build/
#   make portable     a tarball, a wheel and an npm package for glibc 2.28, in build-portable/ (needs micromamba and npm)
#   make test-packages install those, and draw through each
#   make conda        a conda package, in build-conda/ (needs micromamba)
PREFIX ?= /usr/local
WERROR ?= OFF
ARGS ?=

NEED := scripts/install-packages
BUILD := cmake --build --preset default

.PHONY: driver configure demo test conformance cts bench sanitize test-threads test-arm64 same-bits hashes lint install deb portable test-packages conda clean
.NOTPARALLEL:

driver: configure
	$(BUILD) --target commands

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

cts: driver
	python3 -B -m tests.cts $(ARGS)

bench: configure node_modules
	@$(NEED) bench
	$(BUILD) --target benchmarks
	python3 -B -m bench $(ARGS)

sanitize:
	@$(NEED) build sanitize
	@cmake --preset sanitize --log-level=WARNING >/dev/null
	cmake --build --preset sanitize
	ctest --preset sanitize --parallel $$(nproc)

test-threads:
	@$(NEED) build sanitize
	@cmake --preset thread --log-level=WARNING >/dev/null
	cmake --build --preset thread
	ctest --preset thread --parallel $$(nproc)

test-arm64:
	@$(NEED) build arm64
	@cmake --preset arm64 -DTESSERA_WERROR=$(WERROR) --log-level=WARNING >/dev/null
	cmake --build --preset arm64
	ctest --preset arm64 --parallel $$(nproc)

same-bits:
	@$(NEED) build sanitize arm64
	set -e; for preset in default debug clang sanitize arm64; do \
		folder=build-$$preset; folder=$${folder%-default}; \
		cmake --preset $$preset --log-level=WARNING >/dev/null; \
		cmake --build $$folder --target replay; \
		TESSERA_BUILD=$$folder python3 -B -m tests.same_bits $$(case $$preset in default|clang) echo --all; esac); \
	done

hashes: configure
	$(BUILD) --target replay
	python3 -B -m tests.same_bits --update

lint: node_modules
	@$(NEED) build lint
	scripts/lint

install: driver
	cmake --install build --prefix "$(PREFIX)" --strip

deb: driver
	@$(NEED) deb
	packaging/build-deb

node_modules: package-lock.json
	@command -v npm >/dev/null || $(NEED) npm
	npm ci --ignore-scripts --no-audit --no-fund

portable: node_modules
	@$(NEED) build
	packaging/build-portable

test-packages: portable deb
	@$(NEED) test
	python3 -B -m unittest tests.packages.test_packages

conda:
	test -d build-conda/tools || micromamba create -y -p ./build-conda/tools -c conda-forge rattler-build
	build-conda/tools/bin/rattler-build build --recipe packaging/conda --output-dir build-conda/channel -c conda-forge

clean:
	rm -rf build build-arm64 build-clang build-conda build-debug build-fuzz build-lint build-npm build-portable build-sanitize build-thread
