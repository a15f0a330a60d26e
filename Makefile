PYTHON ?= python3
BIN := .venv/bin
# A run starts many processes, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint gpu-check slurm-test

demo: .venv/.installed
	$(BIN)/vsr-shootout demo

test: .venv/.installed-test
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Installs nothing, so it also runs on a machine with no network: it takes .venv if there is one, or else $(PYTHON).
gpu-check: GPU_PYTHON = PYTHONPATH=workflow:tests:$$PYTHONPATH $(if $(wildcard $(BIN)/python),$(BIN)/python,$(PYTHON))
gpu-check:
	$(GPU_PYTHON) benchmarks/gpu_metrics.py
	$(GPU_PYTHON) benchmarks/restorers.py --device cuda

slurm-test: .venv/.installed-test
	$(BIN)/pip install --quiet --editable ".[slurm]"
	$(BIN)/pytest -m slurm tests/workflow/test_slurm.py

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@# pyiqa brings two builds of OpenCV that overwrite each other, and the desktop one needs libGL.
	$(BIN)/pip install --quiet --force-reinstall --no-deps "$$($(BIN)/pip freeze | grep '^opencv-python-headless==')"
	touch $@

.venv/.installed-%: .venv/.installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
