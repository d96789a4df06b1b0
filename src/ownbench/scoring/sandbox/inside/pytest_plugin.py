"""Writes each test's result to the report, where nothing that a test prints can pass for one."""

from __future__ import annotations

import json
import os
from typing import Any


class Reporter:
    def __init__(self, config: Any, path: str) -> None:
        self.config = config
        self.pipe = os.open(path, os.O_WRONLY)

    def pytest_runtest_logreport(self, report: Any) -> None:
        # As in SWE-bench, a test that is marked to fail and does so has passed.
        expected = hasattr(report, "wasxfail") and "xfail" in report.keywords
        result = "passed" if expected and report.skipped else report.outcome
        if result in ("failed", "skipped") or (result == "passed" and report.when == "call"):
            line = json.dumps([self.config.cwd_relative_nodeid(report.nodeid), result])
            os.write(self.pipe, f"{line}\n".encode())


def pytest_configure(config: Any) -> None:
    # A pytest that the tests themselves start must not report.
    os.environ.pop("PYTEST_PLUGINS", None)
    if path := os.environ.pop("OWNBENCH_REPORT", None):
        config.pluginmanager.register(Reporter(config, path))
