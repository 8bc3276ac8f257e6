"""Lookup tables, which live on a CPU."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import ElementType, Model, Unknown, Value, call, get_attribute
from placelint.tensorflow.api.control_flow.dependencies import group
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import convert
from placelint.tensorflow.runtime.graphs import add_to_collection, get_collection
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_action, sketch_all
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, init_scope, named
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operand, Operation, Tensor

_WHOLE_LINE = -2


class _TableFiller(Model):
    """The op that fills a table, and its inputs."""

    op_: str
    inputs_: list[Tensor]
    key_dtype: Value
    value_dtype: Value


@models("lookup.KeyValueTensorInitializer")
class KeyValueTensorInitializer(_TableFiller):
    """Fills a table from two tensors."""

    def __init__(
        self,
        keys: Value,
        values: Value,
        key_dtype: Value = None,
        value_dtype: Value = None,
        name: Value = None,
    ) -> None:
        self.op_ = "LookupTableImportV2"
        self.inputs_ = [
            convert(keys, dtype_name(key_dtype), "keys"),
            convert(values, dtype_name(value_dtype), "values"),
        ]
        self.key_dtype, self.value_dtype = (each.dtype for each in self.inputs_)


@models("lookup.TextFileInitializer")
class TextFileInitializer(_TableFiller):
    """Fills a table from the lines of a file."""

    def __init__(
        self, filename: Value, key_dtype: Value, key_index: Value, value_dtype: Value, *_: Value, **__: Value
    ) -> None:
        self.op_, self.inputs_ = "InitializeTableFromTextFileV2", []
        self.key_dtype, self.value_dtype = key_dtype, value_dtype


class _Table(Model):
    """A resource whose ops have only CPU kernels."""

    resource_handle: Tensor
    key_dtype: Value
    value_dtype: Value

    @property
    def name(self) -> str:
        return self.resource_handle.node_.name.rpartition("/")[2]

    def find_(self, keys: Value, name: Value) -> Tensor | Unknown:
        with named(name, f"{self.name}_Lookup"):
            inputs = [self.resource_handle, convert(keys, dtype_name(self.key_dtype), "keys")]
            found = sketch("LookupTableFindV2", inputs, dtype_name(self.value_dtype))
        # Sparse and ragged keys give values of their own kind.
        is_dense = isinstance(keys, Operand) or not isinstance(keys, Unknown | Model)
        return found if is_dense else Unknown("a table's values", (found,))

    def lookup(self, keys: Value, name: Value = None) -> Value:
        return self.find_(keys, name)

    def __getitem__(self, keys: Value) -> Value:
        return self.lookup(keys)

    def size(self, name: Value = None) -> Tensor:
        with named(name, f"{self.name}_Size"):
            return sketch("LookupTableSizeV2", [self.resource_handle], "int64")

    def export(self, name: Value = None) -> tuple[Value, ...]:
        dtypes = [dtype_name(self.key_dtype), dtype_name(self.value_dtype)]
        with named(name, f"{self.name}_Export"):
            return tuple(sketch_all("LookupTableExportV2", [self.resource_handle], dtypes))


@models("python.ops.lookup_ops.LookupInterface")
class LookupInterface(Model):
    """The base of a user's own table."""

    _resource_handle: Value = None

    def __init__(self, key_dtype: Value, value_dtype: Value) -> None:
        self.key_dtype = self._key_dtype = dtype_object(dtype_name(key_dtype))
        self.value_dtype = self._value_dtype = dtype_object(dtype_name(value_dtype))

    @property
    def resource_handle(self) -> Value:
        if self._resource_handle is None:
            self._resource_handle = call(get_attribute(self, "_create_resource"))
        return self._resource_handle


@models("lookup.StaticHashTable", "contrib.lookup.HashTable", "python.ops.lookup_ops.HashTable")
class StaticHashTable(_Table):
    """A table that is filled once. Its resource is made outside any function."""

    def __init__(
        self, initializer: Value, default_value: Value, name: Value = None, *_: Value, **__: Value
    ) -> None:
        is_known = isinstance(initializer, _TableFiller)
        self.key_dtype = initializer.key_dtype if is_known else Unknown(ElementType())
        self.value_dtype = initializer.value_dtype if is_known else Unknown(ElementType())
        self.default_value = convert(default_value, dtype_name(self.value_dtype))
        with init_scope():
            self.resource_handle = sketch("HashTableV2", [], "resource", name or "hash_table")
        op, inputs = (initializer.op_, initializer.inputs_) if is_known else ("LookupTableImportV2", [])
        with internal():
            self.initializer = self.init = sketch_action(op, [self.resource_handle, *inputs])
        if not runtime().graph.is_eager:
            add_to_collection("table_initializer", self.initializer)


@models("lookup.StaticVocabularyTable")
class StaticVocabularyTable(StaticHashTable):
    """A static table that hashes the keys that it lacks into further ids."""

    def __init__(self, initializer: Value, num_oov_buckets: Value, *_: Value, **__: Value) -> None:
        super().__init__(initializer, -1)
        self.value_dtype = dtype_object("int64")


@models("lookup.experimental.MutableHashTable", "python.ops.lookup_ops.MutableHashTable")
class MutableHashTable(_Table):
    """A table that can be written. Lookups and inserts are colocated with it."""

    def __init__(
        self,
        key_dtype: Value,
        value_dtype: Value,
        default_value: Value,
        name: Value = "MutableHashTable",
        *_: Value,
        **__: Value,
    ) -> None:
        is_vector = isinstance(default_value, list | tuple)
        op = "MutableHashTableOfTensorsV2" if is_vector else "MutableHashTableV2"
        self.create_(op, key_dtype, value_dtype, default_value, name)

    def create_(self, op: str, key_dtype: Value, value_dtype: Value, default: Value, name: Value) -> None:
        self.key_dtype, self.value_dtype = key_dtype, value_dtype
        convert(default, dtype_name(value_dtype))
        attrs = {"key_dtype": dtype_name(key_dtype), "value_dtype": dtype_name(value_dtype)}
        self.resource_handle = sketch(op, [], "resource", name, sure=False, **attrs)
        with internal():  # Whichever kind it is, only a CPU can use it.
            sketch_action("LookupTableImportV2", [self.resource_handle])

    def lookup(self, keys: Value, *_: Value, name: Value = None, **__: Value) -> Value:
        tensor = convert(keys, dtype_name(self.key_dtype), "keys")
        with colocated(self.resource_handle):
            return self.find_(tensor, name)

    def insert(self, keys: Value, values: Value, name: Value = None) -> Operation:
        with named(name, f"{self.name}_lookup_table_insert"):
            given = [convert(keys, dtype_name(self.key_dtype)), convert(values, dtype_name(self.value_dtype))]
            with colocated(self.resource_handle):
                return sketch_action("LookupTableInsertV2", [self.resource_handle, *given])

    def remove(self, keys: Value, name: Value = None) -> Operation:
        with named(name, f"{self.name}_lookup_table_remove"):
            given = convert(keys, dtype_name(self.key_dtype))
            return sketch_action("LookupTableRemoveV2", [self.resource_handle, given])

    insert_or_assign, erase = insert, remove


@models("lookup.experimental.DenseHashTable")
class DenseHashTable(MutableHashTable):
    """A mutable table with open addressing, which places as the other does."""

    def __init__(
        self,
        key_dtype: Value,
        value_dtype: Value,
        default_value: Value,
        *_: Value,
        name: Value = "MutableDenseHashTable",
        **__: Value,
    ) -> None:
        self.create_("MutableDenseHashTableV2", key_dtype, value_dtype, default_value, name)


def _vocabulary(default_name: str, key_dtype: str, value_dtype: str) -> Callable[..., StaticHashTable]:
    """One of the functions that make a table from a file or a list of words."""

    def table(name: Value = None, **options: Value) -> StaticHashTable:
        keys = options.get("key_dtype") or options.get("dtype") or key_dtype
        with named(name, default_name):
            default = -1 if value_dtype == "int64" else "UNK"
            return StaticHashTable(TextFileInitializer(None, keys, _WHOLE_LINE, value_dtype), default)

    return table


for _source in ("file", "tensor"):
    for _owner in ("python.ops.lookup_ops", "contrib.lookup"):
        models(f"{_owner}.index_table_from_{_source}")(_vocabulary("string_to_index", "string", "int64"))
        models(f"{_owner}.index_to_string_table_from_{_source}")(
            _vocabulary("index_to_string", "int64", "string")
        )


@models("compat.v1.tables_initializer", "compat.v1.initialize_all_tables")
def _tables_initializer(name: Value) -> Operation | None:
    return group(get_collection("table_initializer"), name)
