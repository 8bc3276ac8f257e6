from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    dim: int = 2
    offload: bool = False
    xla: bool = True
    compute: str = "/GPU:0"

    @classmethod
    def preset(cls, name):
        return cls(offload=name == "large")

    @property
    def storage(self):
        return "/CPU:0" if self.offload else self.compute
