import pytest

from placelint.tensorflow.catalog import Dtype, load


@pytest.fixture(params=["1.15", "2.22"])
def catalog(request):
    return load(request.param)


def target(catalog, path):
    return catalog.resolve(f"tensorflow.{path}").target


def certain_ops(catalog, path, dtype):
    return [step.op for step in catalog.template(target(catalog, path), dtype).steps if step.certain]


def has_gpu_kernel(catalog, op, **attrs):
    return "GPU" in dict(catalog.kernels(op, attrs))


@pytest.mark.parametrize(
    "spellings",
    [
        ("matmul", "linalg.matmul", "compat.v1.matmul", "compat.v2.matmul", "python.ops.math_ops.matmul"),
        ("compat.v1.Session", "compat.v2.compat.v1.Session", "python.client.session.Session"),
        ("nn.relu", "raw_ops.Relu", "python.ops.gen_nn_ops.relu"),
        ("train.latest_checkpoint", "python.training.checkpoint_management.latest_checkpoint"),
        ("autograph.experimental.do_not_convert", "python.autograph.impl.api.do_not_convert"),
    ],
)
def test_every_spelling_of_a_name_has_one_target(catalog, spellings):
    assert len({target(catalog, each) for each in spellings}) == 1


@pytest.mark.parametrize(
    "path",
    ["compat.v1.layers.dense", "compat.v1.nn.rnn_cell.LSTMCell", "compat.v2.summary.create_file_writer"],
)
def test_lazily_loaded_modules_have_their_members(catalog, path):
    assert catalog.signature(target(catalog, path)).parameters


def test_a_name_belongs_only_to_the_versions_that_have_it():
    for path in ("tensorflow.Session", "tensorflow.contrib.slim.conv2d"):
        assert load("1.15").resolve(path)
        assert load("2.22").resolve(path) is None


@pytest.mark.parametrize(
    "name", ["", ".", "tensorflow.", "tensorflow.nothing.here", "zzz", "tensorflow.abs.x"]
)
def test_unknown_names_have_no_entries(catalog, name):
    assert catalog.resolve(name) is None
    assert catalog.op(name) is None
    assert catalog.template(name, None) is None
    assert catalog.gradient(name) is None
    assert not catalog.has_module(name)


def test_constants_dtypes_and_bases(catalog):
    assert catalog.resolve("tensorflow.compat.v1.GraphKeys.UPDATE_OPS").value == "update_ops"
    assert catalog.resolve("tensorflow.half").value == "float16"
    bases = catalog.bases(target(catalog, "compat.v1.train.AdamOptimizer"))
    assert target(catalog, "compat.v1.train.Optimizer") in bases


def test_signatures_keep_dtype_defaults(catalog):
    defaults = {each.name: each.default for each in catalog.signature(target(catalog, "zeros")).parameters}
    assert defaults["dtype"] == Dtype("float32")


def test_wrappers_name_their_op(catalog):
    assert catalog.raw_op(target(catalog, "nn.relu")) == "Relu"
    assert catalog.raw_op(target(catalog, "matmul")) is None
    assert catalog.op("Assign").inputs[0].is_ref


@pytest.mark.parametrize(
    ("op", "attrs", "expected"),
    [
        ("MatMul", {"T": "float32"}, True),
        ("MatMul", {"T": "int32"}, False),
        ("AddV2", {"T": "int32"}, True),
        ("VariableV2", {"dtype": "int32"}, False),
        ("VariableV2", {"dtype": "int64"}, True),
        ("VarHandleOp", {"dtype": "int32"}, False),
        ("VarHandleOp", {"dtype": "string"}, False),
        ("Const", {"dtype": "int32"}, True),
        ("Const", {"dtype": "string"}, False),
        ("HashTableV2", {}, False),
        ("SaveV2", {}, False),
        ("ScalarSummary", {}, False),
        ("PyFunc", {}, False),
        ("EagerPyFunc", {"Tin": ["float32"], "Tout": ["float32"]}, True),
        ("EagerPyFunc", {"Tin": ["float32", "string"], "Tout": []}, False),
        ("NoOp", {}, True),
        ("AccumulateNV2", {"T": "float32"}, True),
    ],
)
def test_gpu_kernels(catalog, op, attrs, expected):
    assert has_gpu_kernel(catalog, op, **attrs) == expected


def test_kernels_differ_by_version():
    attrs = {"T": "float32", "Tindices": "int32"}
    assert not has_gpu_kernel(load("1.15"), "ResourceSparseApplyAdagrad", **attrs)
    assert has_gpu_kernel(load("2.22"), "ResourceSparseApplyAdagrad", **attrs)


def test_kernels_that_depend_on_an_unknown_dtype_are_unknown(catalog):
    assert catalog.kernels("MatMul", {}) is None


@pytest.mark.parametrize(
    ("path", "dtype", "op"),
    [
        ("nn.bias_add", "float32", "BiasAdd"),
        ("reduce_sum", "int32", "Sum"),
        ("compat.v1.summary.scalar", "float32", "ScalarSummary"),
        ("compat.v1.summary.histogram", "float32", "HistogramSummary"),
        ("strings.to_number", "string", "StringToNumber"),
    ],
)
def test_an_op_that_is_always_made_is_certain(catalog, path, dtype, op):
    assert op in certain_ops(catalog, path, dtype)


@pytest.mark.parametrize("path", ["cast", "shape", "size", "rank", "concat", "stack", "add_n", "nn.dropout"])
def test_a_function_that_may_skip_its_op_is_certain_of_nothing_but_constants(catalog, path):
    assert set(certain_ops(catalog, path, "float32")) <= {"Const"}


@pytest.mark.parametrize("path", ["zeros", "sequence_mask", "random.uniform"])
def test_a_dtype_parameter_settles_the_result(catalog, path):
    assert catalog.template(target(catalog, path), "int32").result[0] == "step"


def test_a_dtype_that_was_never_traced_makes_nothing_certain(catalog):
    assert certain_ops(catalog, "reduce_sum", "variant") == []


def test_templates_name_their_collection(catalog):
    loss = target(catalog, "compat.v1.losses.mean_squared_error")
    assert catalog.template(loss, "float32").collection == "losses"
    assert not catalog.is_pure(loss)


def test_gradients(catalog):
    assert catalog.gradient("MatMul").steps == (("MatMul",), ("MatMul",))
    assert catalog.gradient("Reshape").flows == (True, False)
    assert catalog.gradient("StopGradient").flows == (False,)
    assert catalog.gradient("ResourceGather").sparse
    assert catalog.gradient("SplitV") is not None


def test_purity(catalog):
    assert catalog.is_pure(target(catalog, "reduce_mean"))
    for path in ("compat.v1.get_variable", "compat.v1.metrics.accuracy", "cond", "nest.map_structure"):
        assert not catalog.is_pure(target(catalog, path))


@pytest.mark.parametrize(
    ("op", "attrs", "expected"),
    [
        ("MatMul", {"T": "float32"}, True),
        ("Identity", {"T": "string"}, False),
        ("Identity", {}, None),
        ("ResizeBicubic", {}, False),
        ("PrintV2", {}, False),
        ("NoOp", {}, True),
        ("a_function", {}, None),
    ],
)
def test_xla_kernels(op, attrs, expected):
    assert load("2.22").xla_compiles(op, attrs, "GPU") is expected
