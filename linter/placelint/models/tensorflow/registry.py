"""Which model stands for which of TensorFlow's functions and classes.

A model names public paths. The catalog turns those into ids, so every alias shares the model.
"""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable
from typing import Any, TypeVar

from placelint.models.catalog import Catalog

_Model = TypeVar("_Model")

# The modules or packages that register models, and the ids for which each is worth importing.
_SOURCES = {
    "basics": r"^ops\.(array|math|control_flow|gen_|logging|check|script)|^framework\.|^util\.|^platform\.",
    "scopes": r"^framework\.(ops|stack)\.|^eager\.context\.",
    "graphs": r"^framework\.|^ops\.variables\.",
    "modes": r"eager|compat|equality|^framework\.(ops|config|test_)|toggles|resource_variables|^platform|tf2",
    "variables": r"variable",
    "state_ops": r"variable|state_ops",
    "variable_scopes": r"variable|template",
    "partitions": r"partitioned_variables|PartitionedVariable",
    "initializers": r"init_ops|initializers",
    "gradients": r"gradient|backprop",
    "sessions": r"^client\.session\.|get_default_session",
    "protos": r"_pb2\.",
    "machines": r"^framework\.(config|test_util)\.|device_lib\.|^eager\.(context|remote)\.|^platform\.test",
    "clusters": r"device_setter|server_lib|^framework\.device\.",
    "specs": r"device_spec",
    "functions": r"function|TensorSpec",
    "utilities": r"^util\.|doc_controls|tf2\.|do_not_convert|no_automatic_dep|_serializable$|_export$",
    "nest": r"^util\.nest\.|IsSequence",
    "embeddings": r"embedding_ops|^ops\.nn_impl\.(nce|sampled)",
    "modules": r"^module\.",
    "distribute.strategies": r"^(types\.)?distribute\.|contrib\.distribute",
    "keras.builtin": r"keras\.(src\.)?((legacy\.)?layers\.|engine\.base_layer)",
    "keras.recurrent": r"keras\.(src\.)?layers\.(rnn|recurrent|wrappers)",
    "keras.networks": r"keras\.(src\.)?(models\.|engine\.(?!base_layer))|input_layer",
    "keras.metrics": r"keras\.(src\.)?metrics\.",
    "keras.fused": r"keras\..*optimizer",
    "keras.losses": r"keras\.(src\.)?(losses|activations|regularizers|callbacks|constraints)\.",
    "keras.backend": r"keras\.(src\.)?(backend|mixed_prec|dtype_pol|utils|random|legacy\.)|op_determinism",
    "keras.applications": r"keras\.(src\.)?applications\.",
    "keras.operations": r"keras\.(src\.)?(ops|random|backend|legacy\.backend)\.",
    "layers.losses": r"losses\.(util|.*loss_ops)\.",
    "layers.scoped": r"(^|legacy_tf_)layers\.",
    "layers.slim": r"^tf_slim\.|contrib\.(layers|framework|slim)\.",
    "layers.learning": r"slim\.learning\.|create_train_op",
    "layers.rnn": r"^ops\.rnn|legacy_(cell|rnn)",
    "training.optimizers": r"Optimizer",
    "training.slots": r"slot_creator",
    "training.steps": r"global_step|learning_rate_decay",
    "training.clipping": r"clip_ops|scalar_mul",
    "training.averages": r"moving_averages",
    "training.contrib": r"contrib\.opt\.|optimize_loss|clip_gradients_by_norm",
    "training.estimators": r"^tensorflow_estimator\.",
    "metrics": r"metrics_impl",
    "nccl": r"nccl_ops",
    "testing": r"^framework\.test_util\.|test\.main$",
    "training.savers": r"^training\.saver\.",
    "training.checkpoints": r"[cC]heckpoint|warm_start",
    "training.hooks": r"[hH]ook|coordinator",
    "training.monitored": r"monitored_session|report_uninitialized",
    "training.supervisors": r"supervisor|session_manager",
    "training.replicas": r"sync_replicas",
    "inputs.accumulators": r"ConditionalAccumulator",
    "inputs.queues": r"Queue|queue_runner|StagingArea",
    "inputs.producers": r"^training\.input\.|^ops\.io_ops\.\w*Reader",
    "inputs.tables": r"lookup_ops",
    "inputs.datasets": r"^data\.|contrib\.data\.",
    "control.arrays": r"tensor_array_ops",
    "control.branches": r"\.(smart_)?cond(_for_tf_v2)?$|\.(switch_)?case(_v2)?$",
    "control.loops": r"while_loop",
    "control.scans": r"map_fn|^ops\.functional_ops\.",
    "summaries": r"summary",
    "generators": r"^ops\.stateful_random_ops\.",
    "sparse": r"^ops\.sparse_ops\.|\.SparseTensor$",
    "features.layers": r"feature_column",
}
_TOP_LEVEL = ("keras.", "tf_keras.", "tf_slim.", "tensorflow.")
_PATTERNS = {name: re.compile(pattern) for name, pattern in _SOURCES.items()}

_registered: list[tuple[str, Any, bool]] = []
_without_defaults: set[object] = set()
_resolved: dict[Catalog, tuple[list[int], dict[tuple[str, bool], Any]]] = {}


def models(*paths: str, subclasses: bool = False) -> Callable[[_Model], _Model]:
    """Registers a function or class for paths below `tensorflow`, `keras`, `tf_keras` or `tf_slim`.

    A path with no `compat` in it also covers its `compat.v1` and `compat.v2` forms. A function is passed,
    by name, those of the real function's arguments that it declares. With `subclasses`, the class instead
    becomes the base of each subclass of the path that has no model of its own.
    """

    def register(model: _Model) -> _Model:
        _registered.extend((path, model, subclasses) for path in paths)
        return model

    return register


def as_written(model: _Model) -> _Model:
    """Marks a model that is not to be given the real function's defaults."""
    _without_defaults.add(model)
    return model


def takes_arguments_as_written(model: object) -> bool:
    return model in _without_defaults


def model_for(catalog: Catalog, target: str, *, as_base: bool = False) -> Any:
    for name in [name for name, pattern in _PATTERNS.items() if pattern.search(target)]:
        del _PATTERNS[name]
        importlib.import_module(f"{__package__}.{name}")
    done, table = _resolved.setdefault(catalog, ([0], {}))
    for path, model, subclasses in _registered[done[0] :]:
        for position, spelling in enumerate(_spellings(path)):
            member = catalog.resolve(spelling)
            # A path that is spelt out wins over one that is implied.
            if member and ((member.target, subclasses) not in table or ("compat." in path and not position)):
                table[member.target, subclasses] = model
    done[0] = len(_registered)
    return table.get((target, as_base))


def _spellings(path: str) -> list[str]:
    if path.startswith(_TOP_LEVEL):
        return [path]
    if path.startswith(("compat.v", "python.", "contrib.")):
        return [f"tensorflow.{path}"]
    return [f"tensorflow.{prefix}{path}" for prefix in ("", "compat.v1.", "compat.v2.")]
