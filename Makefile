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

.PHONY: demo test lint

demo: $(VENV)/.demo
	$(BIN)/pendular demo

test: lint
	$(BIN)/python -c 'from pendular_control import Controller; Controller()'  # compiles, once
	$(BIN)/python -m pytest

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
	$(call install,$(EXTRAS)) || $(call install,)
	touch $@

$(VENV)/.test: setup.py constraints.txt | $(BIN)/python
	@echo "Installing into $(VENV); the first time, this takes a few minutes."
	$(call install,$(EXTRAS:%=%$(comma))dev$(comma)dask)
	touch $@ $(VENV)/.demo
