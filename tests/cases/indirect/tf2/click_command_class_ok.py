# devices: cpu=1,gpu=1
import click
import tensorflow as tf
class WithDefaults(click.Command):
    def invoke(self, ctx):
        ctx.params["device"] = "CPU:0"
        return super().invoke(ctx)
@click.command(cls=WithDefaults)
@click.option("--device", default="auto")
def main(device):
    with tf.device(device):
        tf.ones([2])
main([], standalone_mode=False)
