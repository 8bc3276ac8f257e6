"""Random compiled functions that hold ops that XLA lacks: used, unused, nested, in branches, on constants."""

from __future__ import annotations

from tools.compare.writing import Program, Writer

_SUPPORTED = (
    *("{} * 2.0", "tf.tanh({})", "tf.square({})", "tf.nn.relu({})", "{} + weight", "{} * weight"),
    *("tf.reverse({}, [1])", "tf.image.resize({}, (4, 4))", "tf.nn.max_pool2d({}, 2, 1, 'SAME')"),
    *("tf.debugging.check_numerics({}, 'finite')", "tf.identity({})", "tf.cumsum({}, 1)"),
)
_UNSUPPORTED = (
    *(f"tf.image.resize({{}}, (4, 4), method='{name}')" for name in ("bicubic", "lanczos3")),
    "tf.image.resize({}, (4, 4), antialias=True)",
    "tf.nn.max_pool_with_argmax({}, 2, 1, 'SAME')[0]",
    "tf.nn.dilation2d({}, tf.ones([1, 1, 1]), [1, 1, 1, 1], 'SAME', 'NHWC', [1, 1, 1, 1])",
    "tf.image.crop_and_resize({}, [[0.0, 0.0, 1.0, 1.0]], [0], [4, 4])",
    "tf.math.segment_sum({}, [0])",
)
_ONLY_FORWARDS = ("tf.image.resize({}, (4, 4), method='nearest')",)
_WITHOUT_GRADIENT = (
    "tf.image.resize({}, (4, 4), method='area')",
    "tf.strings.to_number(tf.strings.as_string({}))",
    "tf.reshape(tf.numpy_function(abs, [{}], tf.float32), [1, 4, 4, 1])",
    "tf.reshape(tf.numpy_function(abs, [{}], tf.float32, stateful=False), [1, 4, 4, 1])",
    "tf.reshape(tf.py_function(abs, [{}], tf.float32), [1, 4, 4, 1])",
)
_STARTS = (
    *("tf.ones([1, 4, 4, 1])", "tf.fill([1, 4, 4, 1], 2.0)", "tf.zeros_like({})", "tf.ones(tf.shape({}))"),
    *("captured", "weight.read_value()", "tf.random.uniform([1, 4, 4, 1])"),
)


def compiled_program(seed: int) -> Program:
    return Program(f"compiled_{seed}", "2.22", _CompiledWriter(seed).write())


class _CompiledWriter(Writer):
    """Every tensor is one float32 image of four by four pixels."""

    def __init__(self, seed: int) -> None:
        super().__init__(f"compiled {seed}")
        self.tensors = ["x"]
        self.under_tape = False
        self.unsupported_left = self.pick(1, 1, 2)

    def write(self) -> str:
        self.line(f"# devices: cpu=1,gpu={self.pick(0, 1)}\nimport tensorflow as tf\n")
        self.line("weight = tf.Variable(tf.ones([1, 4, 4, 1]))\ncaptured = tf.ones([1, 4, 4, 1])")
        keyword = self.pick("jit_compile=True", "jit_compile=True", "experimental_compile=True")
        with self.block(f"@tf.function({keyword})\ndef step(x, label=None)"):
            self.line(f"return {self.body(self.random.randint(3, 6))}")
        call = self.pick(*["step({})"] * 18, "step({}, 'a')", "step({}, tf.constant('a'))")
        way = self.pick(*["eager"] * 6, "nested", "nested and unused", "traced")
        if way == "eager":
            self.line(call.format("captured * 2"))
        elif way == "traced":
            self.line("step.get_concrete_function(captured * 2)")
        else:
            with self.block("@tf.function\ndef outer(x)"):
                self.line(f"y = {call.format('x')}\nreturn {'y' if way == 'nested' else 'x'}")
            self.line("outer(captured * 2)")
        return self.text

    def body(self, length: int) -> str:
        """Writes statements whose names stay inside, and returns the name of one result."""
        outside = list(self.tensors)
        for _ in range(length):
            nests = 1.0 if self.depth < 3 else 0.0
            self.do_one(
                {
                    self.supported: 3,
                    self.unsupported: 4 if self.unsupported_left else 0,
                    self.start: 1.5,
                    self.join: 1.5,
                    self.effect: 0.5,
                    self.branch: 0.8 * nests,
                    self.loop: 0.4 * nests,
                    self.nested: nests,
                    self.gradient: 0 if self.under_tape else nests,
                }
            )
        result, self.tensors = self.some(), outside
        return result

    def some(self) -> str:
        return self.tensors[-1] if self.chance(0.65) else self.pick(*self.tensors)

    def assign(self, expression: str) -> None:
        name = self.fresh("t")
        self.line(f"{name} = {expression}")
        self.tensors.append(name)

    def supported(self) -> None:
        self.assign(self.pick(*_SUPPORTED).format(self.some()))

    def unsupported(self) -> None:
        self.unsupported_left -= 1
        others = _ONLY_FORWARDS * 7 if self.under_tape else _WITHOUT_GRADIENT
        self.assign(self.pick(*_UNSUPPORTED, *_ONLY_FORWARDS, *others).format(self.some()))

    def start(self) -> None:
        self.assign(self.pick(*_STARTS).format(self.some()))

    def join(self) -> None:
        self.assign(f"{self.some()} {self.pick('+', '*', '-')} {self.pick(*self.tensors)}")

    def effect(self) -> None:
        effects = ("tf.print({})", "weight.assign({})", "tf.debugging.assert_greater({}, -9.0)", "print({})")
        self.line(self.pick(*effects).format(self.some()))

    def branch(self) -> None:
        names = [self.fresh("arm"), self.fresh("arm")]
        for name in names:
            with self.block(f"def {name}()"):
                self.line(f"return {self.body(self.random.randint(0, 2))}")
        condition = self.pick("tf.reduce_sum(x) > 0", "tf.reduce_sum(x) < 0", "tf.constant(True)")
        self.assign(f"tf.cond({condition}, {', '.join(names)})")

    def function(self, parameters: str, decorator: str = "") -> str:
        """Writes a function's head and its statements. The image that it takes is called after it."""
        name = self.fresh("f")
        self.tensors.append(f"{name}_x")
        with self.block(f"{decorator}def {name}({parameters}{name}_x)"):
            result = self.body(self.random.randint(1, 3))
            self.line(
                f"return i + 1, tf.reshape({result}, [1, 4, 4, 1])" if parameters else f"return {result}"
            )
        self.tensors.pop()
        return name

    def loop(self) -> None:
        self.assign(
            f"tf.while_loop(lambda i, _: i < 2, {self.function('i, ')}, (0, {self.some()}),"
            " maximum_iterations=2)[1]"
        )

    def nested(self) -> None:
        option = self.pick("", "", "(jit_compile=False)", "(jit_compile=True)")
        name = self.function("", f"@tf.function{option}\n")
        self.assign(f"{name}({self.some()})")

    def gradient(self) -> None:
        source, tape, loss = self.some(), self.fresh("tape"), self.fresh("loss")
        self.assign(f"tf.identity({source})")
        watched, self.under_tape = self.tensors[-1], True
        with self.block(f"with tf.GradientTape() as {tape}"):
            self.line(f"{tape}.watch({watched})")
            result = self.body(self.random.randint(1, 3))
            self.line(
                f"{loss} = tf.reduce_sum({self.pick('tf.square({})', 'tf.abs({})', '{}').format(result)})"
            )
        self.under_tape = False
        self.assign(f"{tape}.gradient({loss}, {watched}, unconnected_gradients='zero')")
