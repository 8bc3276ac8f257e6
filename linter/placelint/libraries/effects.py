"""What each library can affect, where no model follows it.

The table is keyed by where a value was imported from, which is a fact about it. What the program calls the
value is not, and plays no part here.
"""

from __future__ import annotations

import sys
from functools import lru_cache

from placelint.interpreter.modelling import (
    Attribute,
    Effect,
    ElementType,
    Imported,
    MachineFact,
    Origin,
    Result,
    Setting,
    Shape,
    TensorValue,
    Unmodelled,
)

_INERT = Effect.NONE
_BUILDS = Effect.BUILDS | Effect.MAY_SET_DEVICES
_MAKES_VARIABLES = _BUILDS | Effect.MAY_MAKE_VARIABLES
_NEUTRAL_SCOPE = Effect.BUILDS
_ASKS = Effect.ASKS_THE_MACHINE | Effect.MAY_DESCRIBE_MACHINE
_ANYONES = (
    _MAKES_VARIABLES | Effect.MAY_WRITE_ARGUMENTS | Effect.MAY_SWALLOW_FAILURES | Effect.MAY_BE_ABSTRACT
)
_UNMODELLED = _MAKES_VARIABLES | Effect.MAY_BE_ABSTRACT
_THIRD_PARTY = _ANYONES & ~Effect.MAY_BE_ABSTRACT | Effect.MAY_DESCRIBE_MACHINE

_DATA_LIBRARIES = """
    albumentations astropy Bio cv2 datetime h5py imageio imgaug imutils jieba json librosa math moviepy
    netCDF4 nibabel numpy osgeo pandas PIL polars pyarrow pydicom rasterio scipy shapely SimpleITK skimage
    soundfile tifffile time xarray
""".split()  # noqa: SIM905

# The longest path that matches wins. `package:name` is a member of that name anywhere in the package, and
# wins over any path. The standard library is inert unless it is listed. Any other package is a third party's.
_TABLE: tuple[tuple[Effect, str], ...] = (
    (_INERT, " ".join(_DATA_LIBRARIES)),
    (
        _INERT,
        """
        absl boto3 click colorama dateutil easydict filelock google.protobuf gym gymnasium joblib lmdb loguru
        matplotlib mlflow mock mpi4py networkx nltk packaging plotly progressbar pygame pylab pytest regex
        requests rich seaborn sentencepiece sklearn tabulate termcolor toml tqdm ujson wandb yaml zmq
        appdirs numba platformdirs portalocker s3fs s3path
        ConfigParser cPickle cStringIO distutils Queue StringIO urllib2
        tensorflow.framework.random_seed tensorflow.framework.tensor.TensorSpec
        tensorflow.framework.tensor_shape tensorflow.framework.tensor_spec tensorflow.framework.type_spec
        tensorflow.lib.io tensorflow.platform tensorflow.summary.writer tensorflow.util
        """,
    ),
    # The name of the system, or Python's version, says nothing of the devices.
    (_INERT, "platform.python_version platform.system"),
    # These only read a package's files, unlike the rest of `importlib`.
    (_INERT, "importlib.metadata.version importlib.resources"),
    (Effect.MAY_BE_ABSTRACT, "abc collections enum numbers six types typing"),
    # These run other code, or hand back objects that could be anyone's.
    (
        _ANYONES,
        """
        builtins.eval builtins.exec concurrent contextlib functools imp importlib joblib.Parallel
        joblib.delayed multiprocessing:Pool multiprocessing:Process multiprocessing:ThreadPool pkgutil pydoc
        runpy sys.modules timeit
        """,
    ),
    # Their decorators supply arguments, and let a failure through.
    (_THIRD_PARTY & ~Effect.MAY_SWALLOW_FAILURES, "gin hydra sacred typer"),
    (_ASKS, "commands ctypes GPUtil numba.cuda nvidia_smi os.popen os.system pynvml subprocess"),
    (
        Effect.MAY_DESCRIBE_MACHINE,
        """
        distutils.spawn multiprocessing.cpu_count os.cpu_count os.environ os.getenv os.uname platform psutil
        shutil.which socket.getfqdn socket.gethostname tensorflow.platform.build_info
        tensorflow.platform.sysconfig tensorflow.platform.test
        """,
    ),
    (_BUILDS | Effect.MAY_DESCRIBE_MACHINE, "tensorflow.client.device_lib tensorflow.framework.config"),
    (Effect.SHUFFLES, "numpy:shuffle random:shuffle"),
    (
        Effect.BUILDS | Effect.WRITES_ARGUMENTS,
        """
        google.protobuf:Merge google.protobuf:MergeLines google.protobuf:Parse google.protobuf:ParseDict
        google.protobuf:ParseLines operator.setitem
        """,
    ),
    (
        Effect.EXPECTS_FAILURE,
        "numpy:assert_raises numpy:assert_raises_regex pytest.raises",
    ),
    (
        Effect.MAKES_PROPERTY,
        """
        abc.abstractproperty cached_property.cached_property django.utils.functional.cached_property
        lazy_property.LazyProperty pyramid.decorator.reify werkzeug:cached_property
        """,
    ),
    (_BUILDS, "tensorflow"),
    (
        _MAKES_VARIABLES,
        """
        keras tf_keras tf_slim tensorflow.contrib tensorflow.estimator tensorflow.feature_column
        tensorflow.keras tensorflow.layers tensorflow.ops.metrics_impl tensorflow.ops.partitioned_variables
        tensorflow.ops.resource_variable_ops tensorflow.ops.rnn tensorflow.ops.rnn_cell_impl
        tensorflow.ops.variable_scope tensorflow.ops.variable_v1 tensorflow.ops.variables
        tensorflow.tensorflow_estimator tensorflow.tf_keras tensorflow.tf_slim tensorflow.train
        tensorflow.training tensorflow:feature_column tensorflow:layers tensorflow:training
        """,
    ),
    (
        _NEUTRAL_SCOPE,
        """
        tensorflow.ops.summary_ops_v2 tensorflow.profiler tensorflow:GradientTape tensorflow:arg_scope
        tensorflow:control_dependencies tensorflow:experimental_jit_scope tensorflow:gradient_override_map
        tensorflow:keras_export tensorflow:name_scope tensorflow:name_scope_v2 tensorflow:stop_recording
        """,
    ),
)
_EFFECTS = dict.fromkeys(sys.stdlib_module_names, _INERT) | {
    key: effects for effects, keys in _TABLE for key in keys.split()
}
_PACKAGES_WITH_MEMBERS = frozenset(key.partition(":")[0] for key in _EFFECTS if ":" in key)
_LISTED_PACKAGES = frozenset(key.replace(":", ".").partition(".")[0] for key in _EFFECTS)


_RESTORERS = (
    *("pickle", "cPickle", "_pickle", "six.moves.cPickle", "shelve", "joblib.load"),
    *("yaml.load", "yaml.full_load", "yaml.unsafe_load"),
)


def is_restored(origin: Origin) -> bool:
    """Whether it comes from a file that may hold any object. Most hold only data."""
    return origin.is_within(*_RESTORERS) and any(isinstance(step, Result) for step in origin.chain())


def gives_data(origin: Origin) -> bool:
    """Whether it comes from a library that reads or computes plain data, and so is no layer or variable."""
    return origin.is_within(*_DATA_LIBRARIES)


def is_listed(package: str) -> bool:
    return package in _LISTED_PACKAGES


def effects_of(origin: Origin) -> Effect:
    if type(origin) is Imported:
        return _of_import(origin.path)
    root = origin.root
    if isinstance(root, Imported):
        return _of_import(root.path, *[step.name for step in origin.chain() if isinstance(step, Attribute)])
    if isinstance(root, (Shape, ElementType, TensorValue)):
        return _INERT
    if isinstance(root, MachineFact):
        return Effect.MAY_DESCRIBE_MACHINE
    if isinstance(root, Setting) and root.kind == "environment variable":
        return Effect.MAY_DESCRIBE_MACHINE
    return _UNMODELLED if isinstance(root, Unmodelled) else _ANYONES


@lru_cache(maxsize=4096)
def _of_import(path: str, *later_attributes: str) -> Effect:
    """`later_attributes` are those taken from a result or an item, the last one first."""
    names = path.replace("tensorflow.python.", "tensorflow.", 1).split(".")
    prefixes = [".".join(names[:length]) for length in range(len(names), 0, -1)]
    members = [
        f"{package}:{name}"
        for package in prefixes
        if package in _PACKAGES_WITH_MEMBERS
        for name in (*later_attributes, *reversed(names))
    ]
    return next((_EFFECTS[key] for key in (*members, *prefixes) if key in _EFFECTS), _THIRD_PARTY)
