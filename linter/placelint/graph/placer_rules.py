"""How versions of TensorFlow differ in naming, listing and choosing devices: one record a version."""

from __future__ import annotations

from typing import Final, NamedTuple


class PlacerRules(NamedTuple):
    """The differences that the placer sees. Those of graph building are in `tensorflow/behaviour.py`."""

    # The types that Python accepts without `device:`, as in "/gpu:0".
    bare_device_types: tuple[str, ...]
    # A plug-in may add a device type, which Python then accepts without `device:` too.
    has_plugin_devices: bool
    # Every machine lists XLA devices with no flag asking for them, so the catalog has XLA_CPU's kernels.
    lists_xla_devices: bool
    # An XLA device is chosen only if it is asked for, or if nothing else will do.
    avoids_xla_devices: bool
    # Among devices of one type, those of the session's own task come first.
    prefers_own_task: bool
    # A resource edge joins two names only if one specialises the other, not whenever they merge.
    resource_edges_need_specialisation: bool
    # An edge between two dataset ops ties them, as a resource edge does.
    ties_dataset_edges: bool
    # What handles a dataset, a mutex's lock or a list of strings is kept on a CPU.
    keeps_variants_on_host: bool
    # An unpinned Identity goes with its input.
    identity_follows_input: bool
    # A pinned op in an inlined body takes its caller's type and id too, not only the task.
    inlined_ops_inherit_whole_device: bool
    # The ops that inlining adds around a body or a branch are colocated with what they pass on.
    colocates_inlined_plumbing: bool


_V1_15: Final = PlacerRules(
    bare_device_types=("CPU", "GPU"),
    has_plugin_devices=False,
    lists_xla_devices=True,
    avoids_xla_devices=False,
    prefers_own_task=False,
    resource_edges_need_specialisation=True,
    ties_dataset_edges=False,
    keeps_variants_on_host=False,
    identity_follows_input=False,
    inlined_ops_inherit_whole_device=False,
    colocates_inlined_plumbing=False,
)
_V2_22: Final = PlacerRules(
    bare_device_types=("CPU", "GPU", "TPU", "CUSTOM", "EPU"),
    has_plugin_devices=True,
    lists_xla_devices=False,
    avoids_xla_devices=True,
    prefers_own_task=True,
    resource_edges_need_specialisation=False,
    ties_dataset_edges=True,
    keeps_variants_on_host=True,
    identity_follows_input=True,
    inlined_ops_inherit_whole_device=True,
    colocates_inlined_plumbing=True,
)
_V2_15: Final = _V2_22._replace(identity_follows_input=False)
_V2_4: Final = _V2_15._replace(has_plugin_devices=False)

PLACER_RULES: Final = {
    "1.15": _V1_15,
    "2.4": _V2_4,
    "2.10": _V2_15,
    "2.15": _V2_15,
    "2.19": _V2_22,
    "2.22": _V2_22,
}
