"""Where unknowns come from, and what the table of effects says of them."""

import pytest

from placelint.interpreter.modelling import Effect, Imported, Parameter, Result
from placelint.libraries.effects import effects_of


def test_a_result_knows_its_import_and_its_line(run):
    (layer,) = run("import zoo\n\nmodel = zoo.build()\nshow(model.layers[0])").shown
    assert layer.origin == Imported("zoo.build").result().attribute("layers").item()
    assert str(layer.origin) == "zoo.build().layers[]"
    assert [step.site.line for step in layer.origin.chain() if isinstance(step, Result)] == [3]


def test_an_origin_stays_short(run):
    (node,) = run("import zoo\nnode = zoo.first()\nfor _ in range(500): node = node.next()\nshow(node)").shown
    assert node.origin.depth < 20
    assert node.origin.import_path == "zoo.first"


@pytest.mark.parametrize("path", ["builtins.open", "time.time", "threading.Lock", "numpy.ndarray.sum"])
def test_what_is_inert(path):
    assert effects_of(Imported(path).result()) is Effect.NONE


@pytest.mark.parametrize(
    "origin",
    [
        Imported("builtins.exec"),
        Imported("tensorflow.device"),
        Imported("horovod.init"),
        Imported("timer.name_scope"),
        Imported("multiprocessing.get_context").result().attribute("Pool"),
        Parameter("time").attribute("time"),
    ],
)
def test_what_may_set_devices(origin):
    assert Effect.MAY_SET_DEVICES in effects_of(origin)


@pytest.mark.parametrize(
    ("path", "may"), [("subprocess.run", True), ("cluster.gpus", True), ("os.listdir", False)]
)
def test_what_may_describe_the_machine(path, may):
    assert (Effect.MAY_DESCRIBE_MACHINE in effects_of(Imported(path).result().item())) is may
