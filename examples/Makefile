PYTHON ?= python3

.PHONY: test check

test:
	$(PYTHON) -m unittest

check: test
	$(PYTHON) -m compileall -q shop
