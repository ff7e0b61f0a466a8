# The front door. CMake does the building; see CMakePresets.json for other configurations.

DEMOS := receptors/tnf proliferation/fit agents/spheroid tumor/spheroid cardiac/ventricle
VENV := build/venv
CORES := $(shell nproc | awk '{ print ($$1 > 8 ? 8 : $$1) }')

.PHONY: all demo test test-slow lint format docs clean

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

test-slow: test
	ctest --test-dir build --output-on-failure --label-regex slow
	$(VENV)/bin/pytest --numprocesses $(CORES) -m slow

lint: build/with-python build/packages-lint
	@cmake --build build --target commit  # a generated header that clang-tidy needs
	tools/lint

format: build/packages-lint $(VENV)/ready
	tools/lint --fix

docs: all
	for model in $(notdir $(wildcard src/vivace/models/*)); do build/vivace schema $$model --markdown > docs/$$model-keys.md; done

clean:
	rm -rf build build-*
