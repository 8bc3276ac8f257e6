# devices: cpu=1,gpu=1
import enum
import os
from typing import Annotated
import typer
import tensorflow as tf
os.environ["DEV"] = "CPU:0"
app = typer.Typer(context_settings={"default_map": {"other": "CPU:0"}})
@app.command(context_settings={"default_map": {"other": "CPU:0"}})
def main(device: Annotated[str, typer.Option(envvar=["X", "DEV"])] = "auto", other: str = "auto",
         third: str = typer.Option("cuda:0", parser=lambda s: s.replace("cuda", "gpu"))):
    for name in device, other, third:
        with tf.device(name):
            tf.ones([2])
app([], standalone_mode=False)
