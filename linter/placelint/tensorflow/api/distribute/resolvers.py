"""Cluster resolvers, `TF_CONFIG`, and joining a cluster from eager code."""

from __future__ import annotations

import json

from placelint.graph.devices import DeviceName
from placelint.graph.hardware import LOCALHOST
from placelint.interpreter.modelling import NOTHING, MachineFact, Model, Unknown, Value, is_vague
from placelint.source import HOLE
from placelint.tensorflow.api.train.cluster import ClusterSpec
from placelint.tensorflow.runtime.eager import EagerState
from placelint.tensorflow.runtime.graph_builder import DeviceFrame
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration

_CLUSTER = MachineFact("the cluster")


class ResolverModel(Model):
    """Says which jobs a cluster has, and which task this process is."""

    spec_: ClusterSpec
    task_type: Value = None
    task_id: Value = None
    rpc_layer: Value = None

    def cluster_spec(self) -> ClusterSpec:
        return self.spec_

    def master(self, *_: Value, **__: Value) -> Value:
        return "" if self.spec_.jobs_ == {} else f"grpc://{HOLE}"

    @property
    def own_task_(self) -> DeviceName | None:
        job, index = self.task_type, self.task_id
        if not isinstance(job, str) or is_vague(job):
            return None
        return DeviceName(job, 0, index if type(index) is int else 0)

    def tasks_in_(self, job: str) -> int | None:
        jobs = self.spec_.jobs_
        if isinstance(jobs, Unknown) or any(map(is_vague, jobs)):
            return None
        count = self.spec_.num_tasks(job) if job in jobs else 0
        return count if isinstance(count, int) else None


@models("distribute.cluster_resolver.SimpleClusterResolver")
class SimpleClusterResolver(ResolverModel):
    """Answers with what it was given."""

    def __init__(
        self,
        cluster_spec: Value,
        master: Value = "",
        task_type: Value = None,
        task_id: Value = None,
        environment: Value = "",
        num_accelerators: Value = None,
        rpc_layer: Value = None,
    ) -> None:
        self.spec_, self.master_ = ClusterSpec(cluster_spec), master
        self.task_type, self.task_id, self.rpc_layer = task_type, task_id, rpc_layer
        self.accelerators_ = {} if num_accelerators is None else num_accelerators

    def master(self, *given: Value, **named: Value) -> Value:
        return super().master() if given or named else self.master_

    def num_accelerators(self, *_: Value, **__: Value) -> Value:
        return self.accelerators_


@models("distribute.cluster_resolver.TFConfigClusterResolver")
class TFConfigClusterResolver(ResolverModel):
    """Reads `TF_CONFIG`. If the program does not set it, a declared cluster's launcher does."""

    def __init__(
        self,
        task_type: Value = None,
        task_id: Value = None,
        rpc_layer: Value = None,
        environment: Value = None,
    ) -> None:
        cluster, job, index = _tf_config()
        self.spec_ = ClusterSpec(cluster)
        self.task_type = job if task_type is None else task_type
        self.task_id = index if task_id is None else task_id


def _tf_config() -> tuple[Value, Value, Value]:
    """The cluster, and this process's job and index."""
    state = runtime()
    environ, hardware = state.python.environ, state.assumptions.hardware
    unknown = (
        Unknown(_CLUSTER),
        Unknown(MachineFact("the task's job")),
        Unknown(MachineFact("the task's index")),
    )
    if "TF_CONFIG" not in environ.written and hardware is not None and hardware.is_cluster:
        jobs = {job.name: [HOLE] * job.tasks for job in hardware.jobs if job.name != "client"}
        return jobs, *unknown[1:]
    text = environ.read("TF_CONFIG")
    if text is NOTHING and hardware is not None:
        return {}, None, None
    try:
        config = json.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return unknown
    if not isinstance(config, dict) or not isinstance(task := config.get("task", {}), dict):
        return unknown
    job, index = task.get("type"), task.get("index")
    return (
        config.get("cluster", {}),
        unknown[1] if job == HOLE else job,
        unknown[2] if index == HOLE else index,
    )


def join_cluster(own_task: DeviceName | None) -> None:
    """From here on, eager code sees every task's devices. None is a task that is not known."""
    state = runtime()
    configuration, hardware = state.state(DeviceConfiguration), state.assumptions.hardware
    configuration.is_remote = True
    state.startup.start()
    declared = (
        [DeviceName(job.name, 0, i) for job in hardware.jobs for i in range(job.tasks)] if hardware else []
    )
    is_declared = hardware is not None and hardware.is_cluster and own_task in (LOCALHOST, *declared)
    configuration.own_task = own_task if is_declared else None
    if is_declared and own_task is not None:
        placed = state.state(EagerState).devices
        for node, device in placed.items():
            if device.job == LOCALHOST.job:
                placed[node] = device.overlay(own_task)


def declared_task(*jobs: str) -> DeviceName | None:
    """Task 0 of the first of these jobs that the declared cluster has."""
    hardware = runtime().assumptions.hardware
    present = [job.name for job in hardware.jobs] if hardware else []
    return next((DeviceName(job, 0, 0) for job in jobs if job in present), None)


@models("config.experimental_connect_to_cluster")
def _connect_to_cluster(
    cluster_spec_or_resolver: Value,
    job_name: Value = "localhost",
    task_index: Value = 0,
    make_master_device_default: Value = True,
    cluster_device_filters: Value = None,
) -> None:
    given, state = cluster_spec_or_resolver, runtime()
    is_named = isinstance(job_name, str) and type(task_index) is int
    if (
        not isinstance(given, ClusterSpec | ResolverModel)
        or not is_named
        or cluster_device_filters is not None
    ):
        join_cluster(None)
        return
    if not isinstance(given, ResolverModel) or make_master_device_default is False or given.master() == "":
        join_cluster(DeviceName(job_name, 0, task_index))
    elif isinstance(given, TFConfigClusterResolver) and (master := given.own_task_):
        # TensorFlow opens the master's device scope, and never leaves it.
        join_cluster(DeviceName(job_name, 0, task_index))
        state.eager.devices = DeviceFrame.named(master, None, state.eager.devices)
    else:
        join_cluster(None)


@models("config.experimental_connect_to_host", "python.eager.context.set_server_def")
def connect_to_host() -> None:
    join_cluster(None)
