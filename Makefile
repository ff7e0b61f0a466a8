# The front door. CMake does the building; see CMakePresets.json for other configurations.

DEMOS := receptors/tnf proliferation/fit agents/spheroid tumor/spheroid cardiac/ventricle
VENV := build/venv
FUZZ_SECONDS := 60
BUILD := build
CORES := $(shell nproc | awk '{ print ($$1 > 8 ? 8 : $$1) }')

.PHONY: all demo test test-folder test-sanitized test-slow fuzz lint format docs clean

all: build/build.ninja
	@cmake --build build --target program

build/build.ninja: | build/packages-build
	cmake --preset default

build/packages-%: tools/packages/%.txt
	@tools/install-packages $<
	@mkdir -p build && touch $@

$(VENV)/ready: tools/packages/python.txt | build/packages-test
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	@touch $@

# Adds the Python extension to the build, which `make` alone does without.
build/with-python: $(VENV)/ready | build/build.ninja
	cmake --preset default -DVIVACE_PYTHON=ON -DPython_EXECUTABLE=$(CURDIR)/$(VENV)/bin/python
	@touch $@

demo: all
	@set -e; for demo in $(DEMOS); do build/vivace run examples/$$demo/case.toml --out build/demo/$$demo --force; echo; done
	@echo "Open in a browser:"; for demo in $(DEMOS); do echo "  $(CURDIR)/build/demo/$$demo/report.html"; done

test: build/with-python
	cmake --build build
	ctest --test-dir build --output-on-failure --parallel $(CORES) --label-exclude slow
	$(VENV)/bin/pytest --numprocesses $(CORES)

build/cpu/build.ninja: | build/packages-build
	cmake --preset cpu

# The quick loop: `make test-folder FOLDER=models/tumor`, with BUILD=build/cpu to leave CUDA out.
test-folder: $(BUILD)/build.ninja
	cmake --build $(BUILD) --target vivace-tests
	$(BUILD)/vivace-tests --gtest_brief=1 $(FOLDER)

build/sanitized/build.ninja: | build/packages-build build/packages-sanitizers
	cmake --preset sanitized

test-sanitized: build/sanitized/build.ninja $(VENV)/ready
	cmake --build build/sanitized --target program vivace-tests vivace-fuzz
	ctest --test-dir build/sanitized --output-on-failure --label-exclude slow
	VIVACE_PROGRAM=$(CURDIR)/build/sanitized/vivace $(VENV)/bin/pytest --numprocesses $(CORES) tests/app/test_tiny_cases.py
	tests/fuzz/run 0

# `make fuzz FUZZ_SECONDS=600 FUZZ_TARGETS="fcs vtu"` goes deeper into some.
fuzz: build/sanitized/build.ninja
	cmake --build build/sanitized --target vivace-fuzz
	tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

test-slow: test build/packages-lint
	ctest --test-dir build --output-on-failure --label-regex slow
	$(VENV)/bin/pytest --numprocesses $(CORES) -m slow
	tools/analyze.py --all

lint: build/with-python build/packages-lint
	@cmake --build build --target commit  # a generated header that clang-tidy needs
	tools/lint
	tools/analyze.py

format: build/packages-lint $(VENV)/ready
	tools/lint --fix

docs: all
	for model in $(notdir $(wildcard src/vivace/models/*)); do build/vivace schema $$model --markdown > docs/$$model-keys.md; done

clean:
	rm -rf build build-*
