import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from simulate.solver.compiling import STAGE

ROOT = Path(__file__).parents[2]
RUN_A_KERNEL = """
import numpy as np
from simulate.solver import bulk, compiling

with compiling.compiling_reported(lambda _, stage: print(stage)):
    print(bulk.share_among_nodes(np.ones(1), np.arange(4)[None], 4))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there can the user's cache folder be moved")
def test_a_read_only_install_says_that_it_compiles_and_then_uses_the_users_cache(tmp_path):
    for package in ("formats", "simulate"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    (
        tmp_path / "simulate" / "solver" / "__pycache__"
    ).touch()  # Unlike permissions, a file in the way stops root too.
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "home"), "NUMBA_CACHE_DIR": ""}
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", RUN_A_KERNEL], cwd=tmp_path, env=environment, text=True
        )
        for _ in range(2)
    )
    assert second == "[0.25 0.25 0.25 0.25]\n"
    assert first.startswith(STAGE) and first.endswith(second)
    assert list((tmp_path / "home").rglob("*.nbc"))
