"""Random TensorFlow 2 programs: eager code and `tf.function`."""

from __future__ import annotations

from tools.compare.writing import Program, Writer


def eager_program(seed: int) -> Program:
    return Program(f"eager_{seed}", "2.22", _EagerWriter(seed).write())


class _EagerWriter(Writer):
    """Every function takes a float32 matrix `x` and a variable `w`, and returns such a matrix."""

    def __init__(self, seed: int) -> None:
        super().__init__(f"eager {seed}")
        self.gpus = self.pick(0, 1, 1, 2, 2, 2, 3)
        self.slip = self.pick(0.0, 0.0, 0.1, 0.2)  # How often a scope asks for what is not there.
        self.compiled_share = self.pick(0.0, 0.0, 0.5)
        self.variables: list[str] = []
        self.counters: list[str] = []
        self.tensors: list[str] = []
        self.functions: list[str] = []
        self.compilable: list[str] = []
        self.in_function = self.in_compiled = self.returns_handles = False

    def write(self) -> str:
        self.line(f"# devices: cpu=1,gpu={self.gpus}\nimport tensorflow as tf\n\nmade = {{}}")
        self.configure_devices()
        if self.chance(0.5):
            self.line(f"tf.config.set_soft_device_placement({self.chance(0.1)})")
        for _ in range(self.random.randint(2, 4)):
            with self.block(f"with {self.device_scope()}" if self.chance(0.7) else "if True"):
                self.variable()
        self.line("x = tf.constant([[1.0, 2.0], [3.0, 4.0]])")
        with self.block(f"with {self.device_scope()}" if self.chance(0.3) else "if True"):
            self.line("captured = tf.ones([2, 2])")
        self.tensors = ["x", "captured"]
        if self.chance(0.3):
            self.handle_function()
        for _ in range(self.pick(0, 1, 1, 2, 2, 3)):
            self.function()
        for _ in range(self.random.randint(1, 3)):
            self.statement()
        if self.functions:
            with self.block(f"with {self.device_scope()}" if self.chance(0.5) else "if True"):
                self.line(f"{self.functions[-1]}(x, {self.pick(*self.variables)})")
        # placelint also judges a function that nothing calls, which TensorFlow would never look at.
        for name in [*self.functions, "handle_of"]:
            if self.text.count(f"{name}(") == 1:
                self.line(f"{name}({'x, ' if name in self.functions else ''}{self.pick(*self.variables)})")
        return self.text

    def configure_devices(self) -> None:
        cards = 'tf.config.list_physical_devices("GPU")'
        if self.gpus and self.chance(0.15):
            halves = "[tf.config.LogicalDeviceConfiguration(memory_limit=64)] * 2"
            self.line(f"tf.config.set_logical_device_configuration({cards}[0], {halves})")
            self.gpus += 1
        elif self.gpus and self.chance(0.1):
            self.line(f'tf.config.set_visible_devices({cards}[1:], "GPU")')
            self.gpus -= self.chance(0.7)  # Or else the scopes still count on the hidden card.

    def device_scope(self) -> str:
        if self.chance(self.slip):
            device = self.pick(*[self.spell("gpu", self.gpus)] * 6, "/job:worker/cpu:0", "/cpu:1", "/gpu0")
        elif self.gpus and self.chance(0.65):
            device = self.spell("gpu", self.random.randrange(self.gpus))
        else:
            device = self.pick(*[self.spell("cpu", 0)] * 8, "CPU", "")
        return "tf.device(None)" if self.chance(0.04) else f'tf.device("{device}")'

    def variable(self) -> None:
        name = self.fresh("v")
        if self.variables and self.chance(0.3):
            self.line(f'{name} = tf.Variable(0{self.pick("", ", dtype=tf.int64")}, name="{name}")')
            self.counters.append(name)
        else:
            self.line(f'{name} = tf.Variable([[1.0, 0.0], [0.0, 1.0]], name="{name}")')
            self.variables.append(name)

    def function(self) -> None:
        name, is_compiled = self.fresh("f"), self.chance(self.compiled_share)
        outer = self.tensors
        self.in_function, self.in_compiled, self.tensors = True, is_compiled, ["captured", "x"]
        self.line(f"\n@tf.function{'(jit_compile=True)' if is_compiled else ''}")
        with self.block(f"def {name}(x, w)"):
            for _ in range(self.random.randint(1, 4)):
                self.statement()
            self.line(f"return {self.tensors[-1]}\n")
        self.in_function, self.in_compiled, self.tensors = False, False, outer
        self.functions.append(name)
        if is_compiled:
            self.compilable.append(name)

    def handle_function(self) -> None:
        """Writes `handle_of`, which returns a resource: its argument's, or one that it captures."""
        self.line("\n@tf.function")
        with self.block("def handle_of(w)"):
            handle = f"{self.pick('w', 'w', self.pick(*self.variables))}.handle"
            with self.block(f"with {self.device_scope()}" if self.chance(0.3) else "if True"):
                self.line(f"return {self.pick(handle, f'tf.identity({handle})')}\n")
        self.returns_handles = True

    def statement(self) -> None:
        self.do_one(
            {
                self.arithmetic: 3,
                self.variable_use: 3,
                self.two_variable_op: 0.8,
                self.host_op: 0 if self.in_compiled else 0.7,
                self.call: 2,
                self.control_flow: 0.6 if self.in_function else 0,
                self.lifted: 0.5 if self.in_function else 0,
                self.returned_handle: 2 if self.returns_handles and not self.in_compiled else 0,
                self.scope: 5 if self.depth < 3 else 0,
            }
        )

    def some_variable(self) -> str:
        return "w" if self.in_function and self.chance(0.3) else self.pick(*self.variables)

    def scope(self) -> None:
        scope = self.device_scope()
        if self.chance(0.15):
            scope = f"tf.compat.v1.colocate_with({self.pick(self.some_variable(), self.tensors[-1])})"
        with self.block(f"with {scope}"):
            for _ in range(self.random.randint(1, 2)):
                self.statement()

    def lifted(self) -> None:
        """Runs an op, or makes a variable, while the function is being traced."""
        name = self.fresh("lifted")
        if self.chance(0.5):
            with self.block("with tf.init_scope()"):
                self.line(f"{name} = tf.square({self.pick(*self.variables)})")
        else:
            with self.block(f'if "{name}" not in made'), self.block("with tf.init_scope()"):
                self.line(f'made["{name}"] = tf.Variable(tf.ones([2, 2]))')
            self.line(f'{name} = made["{name}"] * 2.0')
        self.tensors.append(name)

    def returned_handle(self) -> None:
        handle = f"handle_of({self.some_variable()})"
        if self.chance(0.6):
            read = f"tf.raw_ops.ReadVariableOp(resource={handle}, dtype=tf.float32)"
            self.tensors.append(self.op(f"tf.reshape({read}, [2, 2]"))
        else:
            state = f"var={handle}, accum={self.some_variable()}.handle"
            self.op(f"tf.raw_ops.ResourceApplyMomentum({state}, lr=0.1, grad=x, momentum=0.9")

    def arithmetic(self) -> None:
        a, b = self.pick(*self.tensors), self.pick(self.pick(*self.tensors), self.some_variable())
        self.tensors.append(self.op(self.pick(f"tf.add({a}, {b}", f"tf.matmul({a}, {b}", f"tf.tanh({a}")))

    def variable_use(self) -> None:
        name, value = self.some_variable(), self.pick(*self.tensors)
        if self.counters and self.chance(0.3):
            self.op(f"{self.pick(*self.counters)}.assign_add(1")
        elif self.chance(0.6):
            self.op(f"{name}.{self.pick('assign', 'assign_add')}({value}")
        else:
            self.tensors.append(
                self.op(self.pick(f"tf.gather({name}, [1, 0]", f"tf.square({name}.read_value()"))
            )

    def two_variable_op(self) -> None:
        state = f"var={self.some_variable()}.handle, accum={self.some_variable()}.handle"
        update = f"lr=0.1, grad={self.pick(*self.tensors)}, momentum=0.9"
        if self.in_compiled or self.chance(0.7):
            self.op(f"tf.raw_ops.ResourceApplyMomentum({state}, {update}")
        else:
            self.op(f"tf.raw_ops.ResourceSparseApplyMomentum({state}, indices=[0, 1], {update}")

    def host_op(self) -> None:
        value = self.pick(*self.tensors)
        self.op(
            self.pick(
                f"tf.strings.as_string({value}", f"tf.matmul(tf.cast({value}, tf.int32), [[1, 0], [0, 1]]"
            )
        )

    def call(self) -> None:
        if callable_here := self.compilable if self.in_compiled else self.functions:
            result = self.fresh("r")
            self.line(
                f"{result} = {self.pick(*callable_here)}({self.pick(*self.tensors)}, {self.some_variable()})"
            )
            self.tensors.append(result)

    def control_flow(self) -> None:
        a, b, value, result = self.some_variable(), self.some_variable(), self.tensors[-1], self.fresh("r")
        self.line(f"{result} = {value}")
        if self.chance(0.5):
            with self.block(f"if tf.reduce_sum({value}) > 0.0"):
                self.line(f"{result} = {result} + {a}")
            with self.block("else"):
                self.line(f"{result} = {result} * {b}")
        else:
            with self.block("for _ in tf.range(2)"):
                self.line(f"{result} = {result} * {a} + {b}")
        self.tensors.append(result)
