import numpy as np

from formats.memory import OUT_OF_MEMORY
from viewer.widgets.worker import Worker


def test_running_out_of_memory_is_told_in_plain_words(qtbot):
    worker = Worker()
    with qtbot.waitSignal(worker.failed) as failure:
        worker.submit(lambda _: np.ones(2**57), print)
    worker.close()
    assert failure.args == [OUT_OF_MEMORY]
