"""The program as a process: interrupted, without room to write, and watched for sockets."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses POSIX signals and limits")
SOURCE = ["--side", "left", "--pose", "prone", "--axes", "LPS", "--units", "mm"]
OPTIONS = [*SOURCE, "--quadrant", "UOQ", "--size", "small", "--density", "D"]
WATCH_SOCKETS = """
import os
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
"""


@pytest.fixture
def start(generated_cloud, tmp_path):
    np.savetxt(tmp_path / "cloud.xyz", generated_cloud[::4], fmt="%.2f")
    (tmp_path / "scratch").mkdir()

    def start(*arguments, preamble="", **environment):
        return subprocess.Popen(
            [
                sys.executable,
                "-c",
                f"import sys\n{preamble}\nfrom cli.main import main\nsys.exit(main())",
                *arguments,
            ],
            cwd=tmp_path,
            env=os.environ | {"TMPDIR": str(tmp_path / "scratch")} | environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    return start


def names_in(folder):
    return sorted(path.name for path in folder.rglob("*"))


def test_ctrl_c_while_meshing_leaves_no_process_and_no_file(start, tmp_path):
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with start("predict", "cloud.xyz", *OPTIONS, "--out", "out", preamble=heed) as program:
        assert "Meshing" in program.stderr.readline()
        program.send_signal(signal.SIGINT)
        assert (program.stderr.read(), program.wait()) == ("breastplan: interrupted\n", 1)
    with pytest.raises(ProcessLookupError):
        os.killpg(program.pid, 0)
    assert names_in(tmp_path) == ["cloud.xyz", "scratch"]


def test_a_prediction_opens_no_connection_and_a_full_disk_leaves_it_whole(start, tmp_path):
    with start("predict", "cloud.xyz", *OPTIONS, "--out", "out", preamble=WATCH_SOCKETS) as program:
        assert program.communicate() and program.returncode == 0
    before = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))"
    with start(
        "predict", "out/case.breastplan", "--size", "large", "--out", "out", preamble=no_room
    ) as program:
        assert "Could not write" in program.communicate()[1] and program.returncode == 2
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before
    assert not names_in(tmp_path / "scratch")


def test_the_window_opens_no_connection_and_leaves_nothing_of_her_in_a_log_or_cache(start, tmp_path):
    (tmp_path / "cloud.xyz").rename(tmp_path / "Zebedee.xyz")
    folders = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
    home = dict.fromkeys(folders, str(tmp_path / "home"))
    for arguments in (
        ["predict", "Zebedee.xyz", *OPTIONS, "--label", "Zebedee", "--out", "out"],
        ["open", "out/case.breastplan", "--screenshot", "out/window.png"],
    ):
        with start(*arguments, preamble=WATCH_SOCKETS, DISPLAY="", WAYLAND_DISPLAY="", **home) as program:
            assert "Zebedee" not in program.communicate()[1] and program.returncode == 0
    kept = [path for path in (tmp_path / "home").rglob("*") if path.is_file()]
    assert kept and not any(b"Zebedee" in path.read_bytes() for path in kept)
    assert not names_in(tmp_path / "scratch")
    assert {path.name for path in tmp_path.iterdir()} == {"Zebedee.xyz", "home", "out", "scratch"}


def test_a_folder_that_cannot_be_written_is_refused_before_the_meshing(start):
    with start("predict", "cloud.xyz", *OPTIONS, "--out", "cloud.xyz/out") as program:
        assert program.communicate()[1].startswith("breastplan: Could not write") and program.returncode == 2
