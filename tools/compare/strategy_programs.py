"""Random programs with a strategy: custom loops and Keras, in and out of scopes and replicas."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from tools.compare.writing import Program, Writer

_CONTEXT = "tf.distribute.get_replica_context()"
_MIRRORED = "MirroredStrategy(cross_device_ops=tf.distribute.ReductionToOneDevice())"
_STRATEGIES = (
    *(_MIRRORED, _MIRRORED, "MirroredStrategy()", "MultiWorkerMirroredStrategy()"),
    *('OneDeviceStrategy("/gpu:0")', "experimental.CentralStorageStrategy()"),
)


def strategy_program(seed: int) -> Program:
    writer = _StrategyWriter(f"strategy {seed}")
    writer.write()
    return Program(f"strategy_{seed}", "2.22", writer.text)


class _StrategyWriter(Writer):
    def write(self) -> None:
        self.line(f"# devices: cpu=1,gpu={self.pick(1, 2, 2)}\nimport numpy as np\nimport tensorflow as tf")
        self.keras = self.pick("", "", "", "keras", "tf_keras")
        if self.keras:
            self.line(f"import {self.keras} as keras")
        self.line(f"strategy = tf.distribute.{self.pick(*_STRATEGIES)}")
        self.line('x, y = np.ones((4, 2), "float32"), np.ones((4, 1), "float32")')
        self.actions: list[str] = []
        if self.keras and self.chance(0.45):
            self.fit()
            return
        self.variables()
        if self.keras:
            self.keras_objects()
        self.loop()

    def made(self, statement: str, outside: float = 0.15) -> None:
        self.line(statement if self.chance(outside) else f"with strategy.scope():\n    {statement}")

    def optimizer(self) -> str:
        legacy = ("legacy.SGD()", "legacy.Adam()", "Adam(jit_compile=False)")
        extra = legacy if self.keras == "tf_keras" else ("SGD(gradient_accumulation_steps=2)",)
        return f"keras.optimizers.{self.pick('SGD()', 'Adam()', 'RMSprop()', *extra)}"

    def fit(self) -> None:
        statements = [
            "model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])",
            f"optimizer = {self.optimizer()}",
            "error = keras.metrics.MeanAbsoluteError()",
        ]
        self.random.shuffle(statements)
        for statement in statements:
            self.made(statement)
        optimizer = self.pick("optimizer", "optimizer", '"adam"')
        self.made(f'model.compile({optimizer}, "mse", metrics={self.pick("[error]", "None")})', 0.3)
        self.made("model.fit(x, y, batch_size=4, verbose=0)", 0.7)

    def variables(self) -> None:
        for _ in range(self.pick(1, 2)):
            name = self.fresh("w")
            aggregation = self.pick("NONE", "SUM", "MEAN", "ONLY_FIRST_REPLICA")
            options = f"aggregation=tf.VariableAggregation.{aggregation}"
            if aggregation != "NONE" and self.chance(0.3):
                options += ", trainable=False, synchronization=tf.VariableSynchronization.ON_READ"
            self.made(f"{name} = tf.Variable(1.0, {options})")
            self.actions += [f"{name}.{self.pick('assign', 'assign_add', 'assign_sub')}(1.0)", f"{name} * 2"]

    def keras_objects(self) -> None:
        self.made("weight = tf.Variable([1.0])", 0.1)
        self.made(f"optimizer = {self.optimizer()}")
        self.made("mean = keras.metrics.Mean()")
        reduction = self.pick("", 'reduction="none"', 'reduction="sum"')
        self.line(f"loss = keras.losses.MeanSquaredError({reduction})")
        self.actions += 2 * [
            "optimizer.apply_gradients([(tf.ones([1]), weight)])",
            "mean.update_state(1.0)",
            "loss(y, y)",
        ]

    def loop(self) -> None:
        decorator = self.decorator(0.3)
        # In eager code a condition on a computed tensor is undecided, so a failure under it only warns.
        self.condition = "tf.random.uniform([]) < 2" if decorator else "True"
        with self.block(f"{decorator}def replica()"):
            for _ in range(self.pick(1, 2)):
                self.nested(self.in_replica)
            self.line("return tf.ones([])")
        with self.block(f"{self.decorator(0.7)}def step()"):
            self.line(
                self.pick("strategy.run(replica)", 'strategy.reduce("SUM", strategy.run(replica), None)')
            )
        self.made("step()", 0.7)
        if self.chance(0.3):
            self.made(self.pick(*self.actions), 0.5)

    def decorator(self, probability: float) -> str:
        return "@tf.function\n" if self.chance(probability) else ""

    def in_replica(self) -> None:
        if self.chance(0.75):
            self.line(self.pick(*self.actions))
        elif self.chance(0.7):
            self.line(
                f"{_CONTEXT}." + self.pick('all_reduce("SUM", tf.ones([]))', "merge_call(lambda _: None)")
            )
        else:
            calls = ("strategy.run(lambda: None)", 'strategy.reduce("SUM", tf.ones([]), None)')
            self.line(self.pick(*calls, "with strategy.scope(): pass"))

    def nested(self, body: Callable[[], None]) -> None:
        """Writes the body, perhaps inside something that may or may not be a graph of its own."""
        name = self.fresh("f")

        def inside(head: str, after: str = "") -> None:
            with self.block(head):
                body()
            if after:
                self.line(after)

        self.do_one(
            {
                body: 5,
                partial(inside, f"def {name}()", f"{name}()"): 1,
                partial(inside, f"@tf.function\ndef {name}()", f"{name}()"): 1.5,
                partial(inside, f"def {name}()", f"tf.cond(tf.constant(True), {name}, lambda: None)"): 1,
                partial(inside, f"if {self.condition}"): 1,
                partial(inside, "for _ in tf.range(2)"): 1,
                partial(inside, "for _ in range(2)"): 1,
            }
        )
