"""Random programs that configure devices and start the runtime, in any order."""

from __future__ import annotations

from tools.compare.writing import Program, Writer

_STARTERS = (
    *("tf.constant(1.0)", "tf.Variable(1.0)", "tf.data.Dataset.range(3)", "tf.config.list_logical_devices()"),
    *('with tf.device("/cpu:0"): pass', "tf.function(lambda: tf.ones([1]))()", "tf.keras.metrics.Mean()"),
    *(
        "tf.keras.optimizers.SGD()",
        "tf.keras.layers.Dropout(0.5)",
        'tf.distribute.OneDeviceStrategy("/cpu:0")',
    ),
    "tf.keras.layers.Dense(2)(tf.keras.Input((2,)))",
)
_BYSTANDERS = (
    *("tf.random.set_seed(1)", "tf.keras.layers.Dense(2)", "tf.keras.Input((2,))", "tf.function(abs)"),
    *("tf.keras.losses.MeanSquaredError()", "tf.config.get_visible_devices()", "tf.train.Checkpoint()"),
    *("with tf.Graph().as_default(): tf.constant(1.0)", "with tf.GradientTape(): pass"),
)


class _SetupWriter(Writer):
    def __init__(self, seed: int) -> None:
        super().__init__(f"setup {seed}")
        self.gpus = self.pick(0, 1, 1, 2, 2, 3)
        self._settings: list[str] = []

    def card(self) -> str:
        return f"gpus[{self.random.randrange(self.gpus + 1 if self.chance(0.1) else max(self.gpus, 1))}]"

    def growth(self) -> str:
        call = f"tf.config.experimental.set_memory_growth({{}}, {self.pick(True, True, False)})"
        if self.chance(0.65):
            return f"for gpu in gpus: {call.format('gpu')}"
        return f"if gpus: {call.format(self.pick(self.card(), self.card(), self.card(), 'gpus', 'cpus[0]'))}"

    def visibility(self) -> str:
        chosen = self.pick("[]", "gpus", "gpus[:1]", "gpus[1:]", "gpus[-1:]", self.card())
        return f'tf.config.set_visible_devices({chosen}, "GPU")'

    def split(self) -> str:
        parts = f"[tf.config.LogicalDeviceConfiguration()] * {self.pick(1, 2)}"
        return f"tf.config.set_logical_device_configuration(cpus[0], {parts})"

    def threads(self) -> str:
        return (
            f"tf.config.threading.set_{self.pick('inter', 'intra')}_op_parallelism_threads({self.pick(1, 2)})"
        )

    def setting(self) -> None:
        is_repeat = self._settings and self.chance(0.4)
        write = self.pick(self.growth, self.growth, self.visibility, self.split, self.threads)
        self._settings.append(self.pick(*self._settings) if is_repeat else write())
        if self.chance(0.8):
            self.line(self._settings[-1])
            return
        with self.block("try"):
            self.line(self._settings[-1])
        with self.block(f"except {self.pick('RuntimeError', 'RuntimeError', 'Exception')} as error"):
            self.line("print(error)")


def setup_program(seed: int) -> Program:
    writer = _SetupWriter(seed)
    writer.line(f"# devices: cpu=1,gpu={writer.gpus}\nimport tensorflow as tf\n")
    writer.line('gpus, cpus = tf.config.list_physical_devices("GPU"), tf.config.list_physical_devices("CPU")')
    for _ in range(writer.random.randint(3, 7)):
        if writer.chance(0.5):
            writer.setting()
        else:
            writer.line(writer.pick(*(_STARTERS if writer.chance(0.35) else _BYSTANDERS)))
    writer.line("print(tf.ones([2]) * 2)")
    return Program(f"setup_{seed}", "2.22", writer.text)
