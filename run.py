#!/usr/bin/env python3
"""Sets Tablesight up in .venv beside this file, the first time, and runs it.

python run.py demo     opens the demo; any other `tablesight` command works too, and none is `serve`
python run.py test     runs the tests; further arguments go to pytest
python run.py lint     runs ruff, mypy and import-linter
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
SCRIPTS = HOME / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
OLDEST = (3, 11)
INTERRUPTED = 130


def call(*command: object, failure: str = "") -> None:
    code = subprocess.call([str(part) for part in command], cwd=ROOT)
    if code:
        sys.exit(failure or code)


def set_up(extra: str = "") -> None:
    """Installs only when pyproject.toml has changed, so later starts need no internet."""
    stamp = HOME / f"installed-{extra or 'tablesight'}"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="ascii") == wanted:
        return
    print("Setting Tablesight up. This needs the internet and a minute or two, once.", flush=True)
    if not (PYTHON.exists() and shutil.which("pip", path=SCRIPTS)):
        try:
            venv.create(HOME, with_pip=True, clear=True, symlinks=os.name != "nt")
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"Can't make {HOME}: {error}. On Debian or Ubuntu, install python3-venv and try again.")
    package = f".[{extra}]" if extra else "."
    failure = "Setting up failed. Check that you are online, and try again."
    call(PYTHON, "-m", "pip", "install", "--quiet", "--editable", package, failure=failure)
    stamp.write_text(wanted, encoding="ascii")


def test(arguments: list[str]) -> None:
    set_up("test")
    if not any(map(shutil.which, ("chromium", "chromium-browser"))):
        failure = "The tests need a browser, and none could be fetched. Install Chromium and try again."
        call(PYTHON, "-m", "playwright", "install", "chromium", failure=failure)
    call(PYTHON, "-m", "pytest", "--numprocesses=auto", "--dist=worksteal", *arguments)


def lint() -> None:
    set_up("test,lint")
    call(PYTHON, "-m", "ruff", "check")
    call(PYTHON, "-m", "ruff", "format", "--check")
    call(PYTHON, "-m", "mypy")
    call(SCRIPTS / "lint-imports")


def run(arguments: list[str]) -> None:
    # With -P, a player's own random.py or json.py in this folder is never imported.
    with subprocess.Popen([PYTHON, "-P", "-m", "tablesight", *arguments]) as program:
        # It gets the same Ctrl+C, and stops in its own time.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(program.returncode)


def main(arguments: list[str]) -> None:
    if sys.version_info[:2] < OLDEST:
        sys.exit("Tablesight needs Python 3.11 or later. Get it from python.org, and try again.")
    if arguments[:1] == ["test"]:
        test(arguments[1:])
    elif arguments == ["lint"]:
        lint()
    else:
        set_up()
        run(arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
