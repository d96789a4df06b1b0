"""Set ownbench up in .venv beside this file, then run the demo, the tests or the linters.

python3 bootstrap.py demo [ARGUMENTS OF `ownbench demo`]
python3 bootstrap.py test [ARGUMENTS OF pytest]
python3 bootstrap.py lint
python3 bootstrap.py install
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
# A file's tests stay together, as they share servers and models.
ALL_CORES = ("-n", "logical", "--dist", "loadfile", "--no-loadscope-reorder")


def run(*command: object, cwd: Path | None = None) -> None:
    if status := subprocess.run([str(word) for word in command], cwd=cwd, check=False).returncode:
        sys.exit(status)


def install(*extras: str) -> None:
    """Install the pinned versions, unless these extras are there already."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()[:12]
    stamps = [VENV / f"installed-{extra}-{digest}" for extra in ("core", *extras)]
    if all(stamp.exists() for stamp in stamps):
        return
    if not any(BIN.glob("pip*")):
        run(sys.executable, "-m", "venv", VENV)
    print(f"Installing ownbench into {VENV}. This takes a few minutes, once.", file=sys.stderr)
    package = f".[{','.join(extras)}]" if extras else "."
    pip = [BIN / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    run(*pip, "--constraint", "constraints.txt", "--editable", package, cwd=ROOT)
    for stamp in stamps:
        stamp.touch()


def main(job: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ownbench needs Python 3.11 or newer.")
    if job == "demo":
        models = [word for word in arguments if word.startswith(("-m", "--model"))]
        needs_torch = not models or any("hf:" in word for word in arguments)
        install(*["local"] * needs_torch)
        run(BIN / "ownbench", "demo", *arguments)
    elif job == "test":
        install("cluster", "local", "litellm", "test")
        # Workers cannot show what a test prints, or stop in the debugger.
        workers = () if {"-s", "--pdb"} & set(arguments) else ALL_CORES
        run(BIN / "python", "-m", "pytest", *workers, *arguments, cwd=ROOT)
    elif job == "lint":
        install("cluster", "local", "lint")
        run(BIN / "ruff", "check", ".", cwd=ROOT)
        run(BIN / "ruff", "format", "--check", ".", cwd=ROOT)
        run(BIN / "mypy", cwd=ROOT)
        run(BIN / "lint-imports", cwd=ROOT)
    elif job == "install":
        install("cluster", "local", "litellm", "test", "lint")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
