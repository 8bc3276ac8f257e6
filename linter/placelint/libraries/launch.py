"""The process's place among those that a launcher such as `horovodrun`, `mpirun` or `srun` starts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, TypeAlias

from placelint.graph.hardware import Hardware
from placelint.interpreter.modelling import MachineFact, Unknown, Value, is_vague

Fact: TypeAlias = Literal["rank", "local_rank", "size", "local_size"]

_NAMES: dict[Fact, str] = {
    "rank": "HOROVOD_RANK OMPI_COMM_WORLD_RANK PMI_RANK PMIX_RANK MV2_COMM_WORLD_RANK SLURM_PROCID RANK",
    "local_rank": """
        HOROVOD_LOCAL_RANK OMPI_COMM_WORLD_LOCAL_RANK MPI_LOCALRANKID MV2_COMM_WORLD_LOCAL_RANK SLURM_LOCALID
        LOCAL_RANK
    """,
    "size": "HOROVOD_SIZE OMPI_COMM_WORLD_SIZE PMI_SIZE MV2_COMM_WORLD_SIZE SLURM_NTASKS WORLD_SIZE",
    "local_size": """
        HOROVOD_LOCAL_SIZE OMPI_COMM_WORLD_LOCAL_SIZE MPI_LOCALNRANKS MV2_COMM_WORLD_LOCAL_SIZE
        LOCAL_WORLD_SIZE
    """,
}
_VARIABLES = {name: fact for fact, names in _NAMES.items() for name in names.split()}


class Launch:
    """One process for each declared GPU. The ranks that are judged are those of the first machine."""

    def __init__(
        self, hardware: Hardware | None, rank: int, variable: Callable[[str], Value], *, sets_variables: bool
    ) -> None:
        self._hardware, self._rank, self._variable = hardware, rank, variable
        self._sets_variables = sets_variables
        self._unknown = Unknown(MachineFact("the launch"))
        self.processes: int | None = None  # On one machine, once the program has asked.
        self.is_needed = False  # The program uses a launcher's library, or cannot do without its variables.
        self.is_allowed_for = False  # It reads a launcher's variable, and has a default for that.

    def fact(self, fact: Fact) -> Value:
        self.is_needed = True
        return self._value(fact)

    def variable(self, name: str, *, is_required: bool) -> str | None:
        """A launcher's variable. One that has a default is absent, unless this run sets them all."""
        if name not in _VARIABLES or self._hardware is None:
            return None
        self.is_needed |= is_required
        self.is_allowed_for |= not is_required
        value = self._value(_VARIABLES[name])
        return str(value) if is_required or self._sets_variables else None

    def _value(self, fact: Fact) -> Value:
        if self._hardware is None:
            return self._unknown.derive(fact, MachineFact(f"the process's {fact.replace('_', ' ')}"))
        job = self._hardware.jobs[-1]
        if self.processes is None:
            # Whoever hides cards before asking for a rank starts no process for them.
            listing = self._variable("CUDA_VISIBLE_DEVICES")
            is_narrowed = isinstance(listing, str) and not is_vague(listing)
            self.processes = max(1, min(job.gpus, listing.count(",") + 1) if is_narrowed else job.gpus)
        sizes = {"local_size": self.processes, "size": self.processes * job.tasks}
        return sizes.get(fact, self._rank)
