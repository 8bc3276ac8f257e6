"""`mpi4py`, as far as a process's rank. What the processes send each other is unknown."""

from __future__ import annotations

from placelint.interpreter.modelling import Imported, Model, Unknown, Value
from placelint.libraries.launch import Fact, Launch
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary

_SHARED_MEMORY = "MPI.COMM_TYPE_SHARED"


class _Communicator(Model):
    """`MPI.COMM_WORLD`, or its part on one machine."""

    def __init__(self, launch: Launch, rank: Fact, size: Fact) -> None:
        self.launch_, self.rank_, self.size_ = launch, rank, size

    def Get_rank(self) -> Value:
        return self.launch_.fact(self.rank_)

    def Get_size(self) -> Value:
        return self.launch_.fact(self.size_)

    rank, size = property(Get_rank), property(Get_size)

    def Split_type(self, split_type: Value, key: Value = 0, info: Value = None) -> Value:
        if split_type is _SHARED_MEMORY:
            return _Communicator(self.launch_, "local_rank", "local_size")
        return Unknown(Imported("mpi4py.MPI.Comm"))

    def __getattr__(self, name: str) -> Value:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unknown(Imported(f"mpi4py.MPI.Comm.{name}"))


def mpi4py_module(library: PythonLibrary) -> LibraryModule:
    world = _Communicator(library.environ.launch, "rank", "size")
    members = {"COMM_WORLD": world, "COMM_TYPE_SHARED": _SHARED_MEMORY}
    return LibraryModule("mpi4py", {"MPI": LibraryModule("mpi4py.MPI", members)})
