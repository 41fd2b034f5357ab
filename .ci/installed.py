"""Installs Tablesight outside the checkout, from a built wheel and from a git URL, and uses each."""

import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DEMO_TABLE = "from tablesight.samples.demo import demo_table_path; print(demo_table_path())"
# A proxy must not be asked for loopback.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def run(*command, cwd=None):
    return subprocess.run(
        [str(part) for part in command], cwd=cwd, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def fetch(url):
    with OPENER.open(url, timeout=30) as reply:
        return reply.read()


def use(scripts, folder):
    table = Path(run(scripts / "python", "-c", DEMO_TABLE, cwd=folder).strip())
    assert folder in table.parents, f"{table} is not the installed copy"
    command = [scripts / "tablesight", "demo", "--no-browser", "--port", "0", "--data", folder / "data"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(
                found[0] for line in server.stdout if (found := re.search(r"http://[\w.]+:\d+", line))
            )
            for _ in range(300):
                pieces = json.loads(fetch(f"{address}/api/v1/state"))["pieces"]
                if all(piece["status"] == "seen" for piece in pieces):
                    break
                time.sleep(0.2)
            else:
                sys.exit("The demo's pieces were never all seen.")
            assets = re.findall(r'(?:src|href)="(/static/[^"#]+)', fetch(address).decode())
            assert any(asset.endswith(".js") for asset in assets)
            assert all(fetch(address + asset) for asset in assets)
            (folder / "table.jpg").write_bytes(fetch(f"{address}/api/v1/picture/raw?width=1920"))
        finally:
            server.terminate()
    measured = json.loads(run(scripts / "tablesight", "measure", table, "table.jpg", "--json", cwd=folder))
    assert len(measured["pieces"]) == len(pieces) > 0, measured["missing"]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        scripts = folder / "home" / ("Scripts" if sys.platform == "win32" else "bin")
        run(sys.executable, "-m", "venv", folder / "home")
        run(scripts / "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT)
        for source in (next(folder.glob("*.whl")), f"git+{ROOT.as_uri()}"):
            run(scripts / "pip", "install", "--quiet", source)
            use(scripts, folder)
            run(scripts / "pip", "uninstall", "--quiet", "--yes", "tablesight")
            print(f"Installed from {source}: the demo and measure work.")


if __name__ == "__main__":
    main()
