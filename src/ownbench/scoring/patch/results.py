"""Running a repository's tests, and finding each listed test among their results."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ownbench.core.compact import parsed
from ownbench.core.text import shorten
from ownbench.scoring.sandbox.jobs import Job, Limits, Outcome, script

PYTEST = "python -m pytest --continue-on-collection-errors --tb=short -q {files}"
_PLUGIN = "ownbench_report"
_UNITTEST_NAME = re.compile(r"(\w+) \(([\w.]+)\)")
_UNITTEST_FAILURE = re.compile(rf"(?:FAIL|ERROR): ({_UNITTEST_NAME.pattern})")
_UNITTEST_WORDS = {
    "ok": "passed",
    "expected failure": "passed",
    "FAIL": "failed",
    "ERROR": "failed",
    "unexpected success": "failed",
    "skipped": "skipped",
}
_UNITTEST_RESULT = re.compile(rf"(?:^| \.\.\. )({'|'.join(_UNITTEST_WORDS)})(?: ['\"].*)?$")
_ERROR = re.compile(r"^(?:E +)?(\w*(?:Error|Exception)\b.*|\S*: No module named .*)", re.MULTILINE)


@dataclass(frozen=True)
class Results:
    """`by_test` says passed, failed or skipped. A test that never reported is not in it."""

    by_test: dict[str, str]
    outcome: Outcome

    def brief(self) -> "Results":
        """To be kept for a whole run: of the output, only the errors."""
        errors = "\n".join(error[:500] for error in _ERROR.findall(self.outcome.output)[-50:])
        return Results(self.by_test, replace(self.outcome, output=errors, report=""))

    def not_passed(self, tests: Sequence[str]) -> list[str]:
        return [test for test in tests if self.by_test.get(test) != "passed"]

    def tell(self, tests: Sequence[str]) -> str:
        """The first of these, what became of it, and how many others there are."""
        result = self.by_test.get(tests[0], "never reported")
        if result == "never reported" and (errors := _ERROR.findall(self.outcome.output)):
            result += f" ({shorten(errors[-1], 200)})"
        others = f", and {len(tests) - 1:,} more did not pass" if len(tests) > 1 else ""
        return f"{shorten(tests[0], 150)} {result}{others}"


def job_for(command: Sequence[str], files: Sequence[str], archive: bytes, limits: Limits) -> Job:
    """Whole files are run, since SWE-bench cuts the names of tests at their first space."""
    safe = [f"./{file}" if file[0] in "-@" else file for file in files]
    return Job(
        [part for word in command for part in (safe if word == "{files}" else [word])],
        limits,
        {f"{_PLUGIN}.py": script("pytest_plugin.py")},
        archive,
        # Ahead of any copy of the package that is installed.
        python_path=["..", ".", "src"],
        environment={"PYTEST_PLUGINS": _PLUGIN},
    )


def read_results(outcome: Outcome, tests: Sequence[str]) -> Results:
    """Where several tests answer to one name, the worst result counts."""
    seen = defaultdict(set)
    for name, result in _of_pytest(outcome.report) if outcome.report else _of_unittest(outcome):
        seen[name].add(result)
    by_test: dict[str, str] = {}
    for test in tests:
        if results := seen.get(test) or seen.get(_dotted(test)):
            by_test[test] = next(r for r in ("failed", "passed", "skipped") if r in results)
    return Results(by_test, outcome)


def _dotted(name: str) -> str:
    """unittest writes 'test (module.Class)', and from Python 3.11 'test (module.Class.test)'."""
    if not (found := _UNITTEST_NAME.fullmatch(name)):
        return name
    return f"{found[2].removesuffix('.' + found[1])}.{found[1]}"


def _of_pytest(report: str) -> Iterator[tuple[str, str]]:
    for line in report.splitlines():
        match parsed(line):
            case [str(node), "passed" | "failed" | "skipped" as result]:
                plain = node.partition("[")[0]
                parts = re.split(r"\.py::|::|/", plain)
                endings = (".".join(parts[start:]) for start in range(len(parts)))
                for name in {node, node.partition(" ")[0], plain, *endings}:
                    yield name, result


def _of_unittest(outcome: Outcome) -> Iterator[tuple[str, str]]:
    """From its verbose output, where a docstring's first line names the test too."""
    names: list[str] = []
    for line in outcome.output.splitlines():
        if failure := _UNITTEST_FAILURE.match(line):
            # The summary also lists what failed in a subtest, or printed 'ok' before it failed.
            yield from ((name, "failed") for name in _spellings(failure[1]))
        elif found := _UNITTEST_NAME.match(line):
            names = _spellings(found[0])
        elif names and " ... " in line:
            names.append(line.partition(" ... ")[0])
        if result := _UNITTEST_RESULT.search(line):
            yield from ((name, _UNITTEST_WORDS[result[1]]) for name in names)


def _spellings(name: str) -> list[str]:
    parts = _dotted(name).split(".")
    as_pytest = f"{'/'.join(parts[:-2])}.py::{'::'.join(parts[-2:])}"
    return [as_pytest, *(".".join(parts[start:]) for start in range(len(parts)))]
