"""Work that may run at another time, or from another state, than where it is written."""

import pytest

from support import check

PRELUDE = """
import asyncio, multiprocessing, os, sys, types
import tensorflow as tf

tf.config.set_soft_device_placement(False)
settings = types.SimpleNamespace(card=3)

def work(*_):
    with tf.device(f"/gpu:{settings.card}"):
        tf.constant([1.0]) * 2

def repair(*_):
    settings.card = 0

async def later():
    work()

"""
SPAWN = "    multiprocessing.get_context('spawn').Process(target=work).start()\n"


def severities(text):
    return {
        each.severity for each in check(PRELUDE + text, devices="cpu=1,gpu=1", tensorflow="2.22").findings
    }


@pytest.mark.parametrize(
    "text",
    [
        "coroutine = later()\nrepair()\nasyncio.run(coroutine)",
        "async def main():\n    task = asyncio.create_task(later())\n    repair()\n    await task\n"
        "asyncio.run(main())",
        "multiprocessing.Pool().apply_async(abs, (1,), callback=repair).wait()\nwork()",
        "multiprocessing.Pool().map_async(abs, [1], callback=repair).wait()\nwork()",
        "pool = multiprocessing.Pool(1)\npool.apply(repair)\npool.apply(work)",
        f"if __name__ == '__main__':\n{SPAWN}else:\n    repair()",
        "settings.card = int(os.environ.get('CARD', 3))\n"
        f"if __name__ == '__main__':\n    os.environ['CARD'] = '0'\n{SPAWN}",
        "if len(sys.argv) == 1:\n    os.execv(sys.executable, ['python', __file__, 'again'])\n"
        "else:\n    repair()\nwork()",
    ],
)
def test_a_program_that_works_gets_only_a_warning(text):
    assert severities(text) == {"warning"}


@pytest.mark.parametrize(
    "text",
    [
        "asyncio.run(later())",
        "async def main():\n    await later()\nasyncio.get_event_loop().run_until_complete(main())",
        "multiprocessing.Pool(1).apply(work)",
        f"if __name__ == '__main__':\n    os.environ['CUDA_VISIBLE_DEVICES'] = '0'\n{SPAWN}",
    ],
)
def test_work_that_surely_runs_as_written_is_an_error(text):
    assert severities(text) == {"error"}
