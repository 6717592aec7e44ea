"""Set up .venv, and run the demo or the tests: `python3 dev.py setup`, `demo` or `test [PYTEST ARGS]`."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BIN = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
AUDIT = "ruff check --quiet --no-cache --select ALL --output-format json | cas create {}--audit -"


def run(*command: str | Path) -> None:
    if status := subprocess.run([BIN / command[0], *command[1:]], cwd=ROOT, check=False).returncode:
        sys.exit(status)


def install(*requirements: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("cas needs Python 3.11 or later")
    wanted = " ".join(requirements) + "\n" + (ROOT / "pyproject.toml").read_text()
    installed = BIN.parent / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted:
        print("Installing into .venv", flush=True)
        if not shutil.which("python", path=BIN):
            venv.create(BIN.parent, with_pip=True)
        run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", *requirements)
        installed.write_text(wanted)
    run("python", "-m", "compileall", "-q", "cas", "cli")


def show_main_job(folder: Path, programs: Path) -> None:
    """Audit some of Python's standard library, edit it, and ask what changed."""
    environment = {name: value for name, value in os.environ.items() if name != "CAS_STORE"}
    environment["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"

    def show(line: str) -> None:
        print(f"\n$ {line}", flush=True)
        subprocess.run(line, shell=True, cwd=folder, env=environment, check=True)

    for package in ("asyncio", "email", "json", "logging"):
        source = Path(sysconfig.get_path("stdlib")) / package
        shutil.copytree(source, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "cas.toml").touch()  # marks the root, in case the scratch folder is inside a repository
    show(AUDIT.format(""))
    print("\n# Add two lines to json/decoder.py, which moves every finding below them, and rename a file")
    edited = folder / "json" / "decoder.py"
    edited.write_bytes(edited.read_bytes().replace(b"import re", b"import os\nprint(os.name)\nimport re", 1))
    (folder / "email" / "encoders.py").rename(folder / "email" / "transfer.py")
    for line in (AUDIT.format("edited "), "cas list", "cas diff"):
        show(line)


def demo() -> None:
    install(".", "ruff")
    with tempfile.TemporaryDirectory(prefix="cas-demo-") as folder:
        show_main_job(Path(folder), BIN)


def test(*arguments: str) -> None:
    install(".[dev]")
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("lint-imports")
    # mypy uses one core, so it works beside the tests.
    with subprocess.Popen([BIN / "mypy"], cwd=ROOT) as mypy:
        # Many tests wait for a child or a server, so one worker more than there are cores keeps them busy.
        run("pytest", f"--numprocesses={(os.cpu_count() or 1) + 1}", "--dist=worksteal", *arguments)
    sys.exit(mypy.returncode)


if __name__ == "__main__":
    if sys.argv[1:] == ["demo"]:
        demo()
    elif sys.argv[1:] == ["setup"]:
        install(".[dev]")
    elif sys.argv[1:2] == ["test"]:
        test(*sys.argv[2:])
    else:
        sys.exit(__doc__)
