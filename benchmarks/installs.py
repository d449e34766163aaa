"""Installs the last commit as users do, outside the checkout, and tries it. It needs uv and git.

    xvfb-run -a python -m benchmarks.installs [PYTHON]

The wheel's install is made read-only. Root ignores that, so as root it is run as the user `nobody`, who
must be able to run PYTHON.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
PLATFORMS = (
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-manylinux_2_36",
    "aarch64-manylinux_2_36",
)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return done


def try_install(name, source, folder, read_only):
    environment, home = folder / f"{name}-environment", folder / f"{name}-home"
    run("uv", "venv", "--python", sys.argv[1] if sys.argv[1:] else sys.executable, environment)
    run("uv", "pip", "install", "--compile-bytecode", "--link-mode", "copy", "--python", environment, source)
    home.mkdir()
    home.chmod(0o777)
    options = {"cwd": home, "env": {"HOME": str(home), "PATH": os.defpath}}
    if read_only:
        run("chmod", "-R", "a+rX,a-w", environment)
        options["user"] = "nobody" if os.geteuid() == 0 else None
    else:
        options["env"] |= {key: os.environ[key] for key in ("DISPLAY", "XAUTHORITY") if key in os.environ}
    program = environment / "bin" / "breastplan"
    for attempt in ("first", "second"):
        started = time.perf_counter()
        told = run(program, "demo", "--out", "demo", **options).stderr
        print(
            f"{name}, {attempt} demo: {time.perf_counter() - started:.0f} s; compiled: {'Compiling' in told}",
            flush=True,
        )
    run(program, "open", "demo/case.breastplan", "--screenshot", "window.png", **options)
    print(f"{name}: the window opened; the home folder holds", *sorted(path.name for path in home.iterdir()))
    run("chmod", "-R", "u+w", environment)


def main(folder):
    folder.chmod(0o755)
    run("git", "clone", ROOT, folder / "clone")
    for platform in PLATFORMS:
        wheels_only = ["--only-binary", ":all:", "--python-version", "3.12", "--python-platform", platform]
        newest_mac = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
        run("uv", "pip", "compile", *wheels_only, "pyproject.toml", cwd=folder / "clone", env=newest_mac)
        print(f"{platform}: every dependency has a wheel", flush=True)
    run("uv", "build", "--wheel", "--out-dir", folder, folder / "clone")
    try_install("wheel", next(folder.glob("*.whl")), folder, read_only=True)
    try_install("git", f"git+{(folder / 'clone').as_uri()}", folder, read_only=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
