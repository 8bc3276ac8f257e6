"""Random programs that build a graph and run it in a session."""

from __future__ import annotations

from typing import NamedTuple

from tools.compare.graph_scopes import Scopes
from tools.compare.writing import Program, Writer

_OPTIMIZERS = (
    "GradientDescentOptimizer(0.1)",
    "MomentumOptimizer(0.1, 0.9)",
    "AdamOptimizer(0.1)",
    "AdagradOptimizer(0.1)",
    "RMSPropOptimizer(0.1)",
    "AdadeltaOptimizer(0.1)",
    "FtrlOptimizer(0.1)",
)


def graph_program(version: str, seed: int) -> Program:
    return Program(f"graph_{seed}", version, _GraphWriter(version, seed).write())


class _Variable(NamedTuple):
    name: str
    is_resource: bool


class _GraphWriter(Writer):
    """Every tensor and variable that is kept for later use is a float32 matrix of one shape."""

    def __init__(self, version: str, seed: int) -> None:
        super().__init__(f"graph {version} {seed}")
        self.version = version
        self.traces_branches = False  # A traced branch cannot update a ref variable.
        self.scopes = Scopes(self)
        self.variables: list[_Variable] = []
        self.tensors: list[str] = []
        self.queues: list[str] = []
        self.resource_share = self.pick(0.0, 0.5, 1.0)
        self.statements = {
            self.variable: 4,
            self.counter: 0.4,
            self.arithmetic: 5,
            self.variable_use: 4,
            self.two_variable_op: 1,
            self.host_op: 0.6,
            self.optimizer: 1,
            self.library_call: 0.5,
            self.container: 0.8,
            self.control_flow: 0.5,
            self.scope: 8,
        }

    def write(self) -> str:
        self.line(f"# devices: {self.scopes.hardware}")
        if self.version == "1.15":
            self.line("import tensorflow as tf\n")
        else:
            self.line("import tensorflow.compat.v1 as tf\n")
            self.traces_branches = self.pick(False, True)
            self.line("tf.disable_eager_execution()" if self.traces_branches else "tf.disable_v2_behavior()")
        self.scopes.define_functions()
        for run in range(self.pick(1, 1, 1, 2, 2, 3)):
            for _ in range(self.random.randint(1, 3) if run else self.random.randint(3, 6)):
                self.scope() if self.chance(0.5) else self.do_one(self.statements)
            if not run:
                self.scopes.open_session()
            self.line(f'sess.run(tf.no_op(name="{self.fresh()}"))')
        return self.text

    def scope(self) -> None:
        if self.depth >= 3:
            return
        anchors = [*(variable.name for variable in self.variables), *self.tensors]
        with self.block(f"with {self.scopes.any(anchors)}"):
            for _ in range(self.random.randint(1, 3)):
                self.do_one(self.statements)

    def tensor(self) -> str:
        if self.variables and self.chance(0.3):
            return self.pick(*self.variables).name
        if not self.tensors or self.chance(0.1):
            makers = ("tf.constant([[1.0, 2.0], [3.0, 4.0]]", "tf.placeholder(tf.float32, [2, 2]")
            self.tensors.append(self.op(self.pick(*makers, "tf.random_normal([2, 2]", "tf.zeros([2, 2]")))
        return self.pick(*self.tensors)

    def some_variable(self) -> _Variable:
        if not self.variables:
            self.variable()
        return self.pick(*self.variables)

    def variable(self) -> None:
        name, is_resource = self.fresh("v"), self.chance(self.resource_share)
        maker = self.pick(
            f'tf.get_variable("{name}", [2, 2]',
            f'tf.get_variable("{name}", [2, 2], initializer=tf.zeros_initializer()',
            f'tf.Variable(tf.ones([2, 2]), name="{name}"',
        )
        self.line(f"{name} = {maker}, use_resource={is_resource})")
        self.variables.append(_Variable(name, is_resource))

    def counter(self) -> None:
        name, dtype = self.fresh("v"), self.pick("", ", dtype=tf.int64")
        kind = f"use_resource={self.chance(self.resource_share)}"
        self.line(f'{name} = tf.Variable(0{dtype}, trainable=False, name="{name}", {kind})')
        self.op(f"tf.assign_add({name}, 1")

    def arithmetic(self) -> None:
        a, b = self.tensor(), self.tensor()
        if self.chance(0.2):
            self.op(self.pick(f"tf.shape_n([{a}, {b}]", f"tf.reduce_sum({a}", f"tf.raw_ops.Shape(input={a}"))
            return
        calls = (f"tf.add({a}, {b}", f"tf.matmul({a}, {b}", f"tf.identity({a}", f"tf.nn.relu({a}")
        self.tensors.append(self.op(self.pick(*calls, f"tf.add_n([{a}, {b}]", f"tf.multiply({a}, 2.0")))

    def variable_use(self) -> None:
        name, value = self.some_variable().name, self.tensor()
        match self.random.randrange(7):
            case 0:
                self.op(f"tf.assign({name}, {value}")
            case 1:
                self.op(f"{name}.assign_add({value}")
            case 2:
                self.op(f"tf.scatter_add({name}, [0, 1], {value}")
            case 3:
                self.tensors.append(self.op(f"tf.gather({name}, [1, 0]"))
            case 4:
                self.tensors.append(self.op(f"tf.nn.embedding_lookup({name}, [1, 0]"))
            case 5:
                self.tensors.append(self.op(f"tf.square({name}.read_value()"))
            case _:
                self.line(f"tf.is_variable_initialized({name})")

    def two_variable_op(self) -> None:
        first = self.some_variable()
        second = self.pick(*(each for each in self.variables if each.is_resource == first.is_resource))
        op, suffix = ("ResourceApplyMomentum", ".handle") if first.is_resource else ("ApplyMomentum", "")
        state = f"var={first.name}{suffix}, accum={second.name}{suffix}"
        self.op(f"tf.raw_ops.{op}({state}, lr=0.1, grad={self.tensor()}, momentum=0.9")

    def host_op(self) -> None:
        value = self.tensor()
        self.op(
            self.pick(
                f"tf.as_string({value}",
                'tf.constant("text"',
                f"tf.py_func(abs, [{value}], tf.float32",
                f"tf.matmul(tf.cast({value}, tf.int32), [[1, 0], [0, 1]]",
            )
        )

    def optimizer(self) -> None:
        used = list(dict.fromkeys(self.some_variable().name for _ in range(2)))
        terms = [
            self.pick(f"tf.nn.embedding_lookup({v}, [1, 0])", f"tf.square({v})", f"{v} * 2.0") for v in used
        ]
        loss = self.op(f"tf.reduce_sum({' + '.join(terms)}")
        options = ", colocate_gradients_with_ops=True" if self.chance(0.3) else ""
        options += ", global_step=tf.train.get_or_create_global_step()" if self.chance(0.3) else ""
        self.line(
            f"tf.train.{self.pick(*_OPTIMIZERS)}.minimize({loss}, var_list=[{', '.join(used)}]{options})"
        )

    def library_call(self) -> None:
        name = self.some_variable().name
        self.line(
            self.pick(
                f"tf.train.ExponentialMovingAverage(0.9).apply([{name}])",
                "tf.train.Saver()",
                "tf.global_variables_initializer()",
                f'tf.summary.scalar("{self.fresh()}", tf.reduce_sum({name}))',
            )
        )

    def container(self) -> None:
        choice = self.random.randrange(5)
        if choice == 0:
            table = "tf.lookup.KeyValueTensorInitializer([1, 2], [3.0, 4.0], tf.int64, tf.float32)"
            self.op(f"tf.lookup.StaticHashTable({table}, 0.0).lookup(tf.constant([1], tf.int64)")
        elif choice == 1:
            name = self.fresh("data")
            self.line(f"{name} = tf.data.Dataset.from_tensors(tf.ones([2, 2])).repeat()")
            with self.block(f"with {self.scopes.named()}" if self.chance(0.4) else "if True"):
                self.line(f"{name} = tf.data.make_initializable_iterator({name}.take(3))")
            self.tensors.append(self.op(f"{name}.get_next("))
        elif not self.queues or choice == 2:
            self.queues.append(self.op("tf.FIFOQueue(4, [tf.float32], shapes=[[2, 2]]"))
        elif choice == 3:
            self.op(f"{self.pick(*self.queues)}.enqueue([{self.tensor()}]")
        else:
            self.tensors.append(self.op(f"{self.pick(*self.queues)}.dequeue("))

    def control_flow(self) -> None:
        a, (b, is_resource), value = self.some_variable().name, self.some_variable(), self.tensor()
        if self.chance(0.5):
            updated = f"{b}.assign_add({value})" if is_resource or not self.traces_branches else b
            arms = f"lambda: {a} + 1.0, lambda: {self.pick(b, updated)} * 2.0"
            result = f"tf.cond(tf.reduce_sum({value}) > 0.0, {arms})"
        else:
            body = f"lambda i, x: (i + 1, x + {a} * {b})"
            result = f"tf.while_loop(lambda i, x: i < 3, {body}, [0, tf.ones([2, 2])])[1]"
        self.op(f"tf.negative({result}")
