"""The double-click launchers, beside a stand-in for run.py."""

import os
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HERE = ["start-windows.bat"] if sys.platform == "win32" else ["start-linux.sh", "start-macos.command"]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "My Games & Tables"
    folder.mkdir()
    for launcher in ROOT.glob("start-*"):
        shutil.copy(launcher, folder)
    (folder / "run.py").write_text(
        "import sys\nprint('Started', *sys.argv[1:])\nsys.exit('fail' in sys.argv)"
    )
    return folder


def launch(launcher, *arguments, path, **variables):
    environment = os.environ | {"PATH": str(path), "DISPLAY": "", "WAYLAND_DISPLAY": "", **variables}
    done = subprocess.run([launcher, *arguments], env=environment, input="", capture_output=True, text=True)
    return done.returncode, done.stdout


@pytest.fixture
def tools(tmp_path):
    """A PATH with no Python on it."""
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("sh", "dirname"):
        (tools / name).symlink_to(shutil.which(name))
    return tools


@pytest.mark.parametrize("name", HERE)
def test_a_launcher_runs_from_its_own_folder_and_passes_on_a_failure(folder, name, request):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    if sys.platform != "win32":
        path = request.getfixturevalue("tools")
        (path / "python3").symlink_to(sys.executable)
    assert launch(folder / name, "demo", path=path) == (0, "Started demo\n")
    assert launch(folder / name, "fail", path=path)[0] == 1


@pytest.mark.skipif(sys.platform == "win32", reason="The shell launchers are for the other systems")
def test_without_python_the_launcher_says_where_to_get_it(folder, tools):
    status, said = launch(folder / "start-linux.sh", path=tools)
    assert (status, "python.org" in said) == (1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="The shell launchers are for the other systems")
def test_from_a_file_manager_it_opens_a_terminal_once(folder, tools):
    (tools / "python3").symlink_to(sys.executable)
    (tools / "xterm").write_text('#!/bin/sh\necho Terminal\nshift\nexec "$@"\n')
    (tools / "xterm").chmod(0o755)
    assert launch(folder / "start-linux.sh", path=tools, DISPLAY=":0") == (0, "Terminal\nStarted\n")


def test_ctrl_c_while_setting_up_leaves_no_traceback(tmp_path, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    (tmp_path / "pyproject.toml").touch()
    monkeypatch.setattr(sys, "argv", ["run.py"])
    monkeypatch.setattr(venv, "create", interrupted)
    with pytest.raises(SystemExit, match="130"):
        runpy.run_path(shutil.copy(ROOT / "run.py", tmp_path), run_name="__main__")
