# `make demo` and `make test` each set up all that they need, in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# The rclpy wheels must never go over a real ROS 2, so where one is sourced, that one is used.
ifdef ROS_DISTRO
EXTRAS :=
VENV_FLAGS := --system-site-packages
else
EXTRAS := ros
endif
comma := ,
install = $(BIN)/python -m pip install --quiet --constraint constraints.txt \
	--editable '.$(if $(1),[$(1)])'

.PHONY: demo check test test-nodes test-library lint

demo: $(VENV)/.demo
	$(BIN)/pendular demo

# The parts' own tests. Those of whole runs, of the robot and of the nodes are left to `make test`.
QUICK_TESTS := $(addprefix test/,core numerics model centroidal terrain estimation planning \
	control messages telemetry test_docs.py)

check: lint
	$(BIN)/python -m pytest --quiet -m 'not slow' $(QUICK_TESTS)

test: lint
	$(BIN)/python -c 'from pendular_control import Controller; Controller()'  # compiles, once
	$(MAKE) --jobs 2 --output-sync --no-print-directory test-nodes test-library

# The halves take about as long as each other, and only the first starts ROS nodes.
NODE_TESTS := test/ros test/cli test/robot

test-nodes:
	$(BIN)/python -m pytest $(NODE_TESTS)

test-library:
	$(BIN)/python -m pytest $(NODE_TESTS:%=--ignore=%)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV_FLAGS) $(VENV)
	touch $(VENV)/COLCON_IGNORE

$(VENV)/.demo: setup.py constraints.txt | $(BIN)/python
	@echo "Installing into $(VENV); the first time, this takes a few minutes."
	$(call install,$(EXTRAS:%=%$(comma))view$(comma)learning) \
		|| $(call install,view$(comma)learning) || $(call install,)
	touch $@

$(VENV)/.test: setup.py constraints.txt | $(BIN)/python
	@echo "Installing into $(VENV); the first time, this takes a few minutes."
	$(call install,$(EXTRAS:%=%$(comma))dev$(comma)dask$(comma)go2$(comma)view$(comma)learning)
	touch $@ $(VENV)/.demo
