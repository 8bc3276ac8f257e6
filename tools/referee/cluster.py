"""Runs a program against real `tf.distribute.Server` processes with stand-in GPUs: `referee --cluster`.

With a job named `chief`, or `client` (which stays outside the cluster), the program runs once, there, and
the other tasks are plain servers. Otherwise it runs on every task, as MultiWorkerMirroredStrategy needs,
and the first task's verdict is printed. The cluster is in TF_CONFIG.
"""

from __future__ import annotations

import json
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import TextIO

import referee
import tensorflow as tf

FIRST_PORT = 20001
SECONDS_FOR_A_TASK = 90
NO_ANSWER = {"verdict": "inconclusive", "message": "crashed or timed out"}


def serve(cluster: dict[str, list[str]], job: str, task: int, devices: str) -> None:
    os.environ["STAND_IN_LOCAL"] = ",".join(referee.device_names(devices))
    referee.STAND_IN.register_stand_in_devices()
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    tf.distribute.Server(tf.train.ClusterSpec(cluster), job, task, protocol="grpc", config=config).join()


def start(work: Callable[[], object]) -> tuple[int, TextIO]:
    """Forks. Returns the child's process id, and the pipe on which its answer comes."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(SECONDS_FOR_A_TASK)
            os.write(writer, json.dumps(work()).encode() + b"\n")
            signal.pause()  # Other tasks may still need this one.
        finally:
            os._exit(0)
    os.close(writer)
    return child, os.fdopen(reader)


def judge_on_cluster(program: Path, spec: str, ports: Iterator[int]) -> dict[str, object]:
    cluster, devices = {}, {}
    for part in spec.split(";"):
        head, _, counts = part.partition(":")
        job, size = head.split("=")
        cluster[job] = [f"127.0.0.1:{next(ports)}" for _ in range(int(size))]
        devices[job] = counts
    client = next((job for job in ("chief", "client") if job in cluster), None)
    tasks = [(job, task) for job in cluster for task in range(len(cluster[job]))]
    cluster.pop("client", None)
    children, answers = [], []
    for job, task in tasks:
        os.environ["TF_CONFIG"] = json.dumps({"cluster": cluster, "task": {"type": job, "index": task}})
        if client in (None, job):
            children.append(start(partial(referee.judge, program.resolve(), devices[job], False)))
            answers.append(children[-1][1])
        else:
            children.append(start(partial(serve, cluster, job, task, devices[job])))
    answer = answers[0].readline()
    for child, pipe in children:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        pipe.close()
    return json.loads(answer) if answer else NO_ANSWER


def main() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("use `referee --cluster`: the servers need a network that has only loopback")
    referee.keep_sessions_local = lambda *_: None  # Here the servers are real.
    ports = count(FIRST_PORT)
    for program in map(Path, sys.argv[1:]):
        spec = program.read_text().splitlines()[0].partition("# devices:")[2].replace(" ", "")
        answer = judge_on_cluster(program, spec, ports)
        facts = {"program": str(program), "devices": spec, "tensorflow": tf.__version__}
        print(json.dumps({**facts, **answer}), flush=True)


if __name__ == "__main__":
    main()
