# devices: cpu=1,gpu=1
import click
import tensorflow as tf
class Device(click.ParamType):
    name = "device"
    def convert(self, value, param, ctx):
        return value.replace("cuda", "GPU")
@click.command(context_settings={"default_map": {"third": "CPU:0"}})
@click.option("--first", default="cuda:0", type=Device())
@click.option("--second", default="0", callback=lambda ctx, param, value: f"GPU:{value}")
@click.option("--third", default="auto")
def main(**devices):
    for name in devices.values():
        with tf.device(name):
            tf.ones([2])
main([], standalone_mode=False)
