# devices: cpu=1,gpu=1
import click
import tensorflow as tf
def configure(ctx, param, value):
    ctx.default_map = {"device": "CPU:0"}
@click.command()
@click.option("--device", default="auto")
@click.option("--config", is_eager=True, expose_value=False, callback=configure)
def main(device):
    with tf.device(device):
        tf.ones([2])
main([], standalone_mode=False)
