# devices: cpu=1,gpu=1
import os
import click
import tensorflow as tf
os.environ["APP_DEVICE"] = "CPU:0"
@click.command()
@click.option("--device", default="auto")
def main(device):
    with tf.device(device):
        tf.ones([2])
main([], auto_envvar_prefix="APP", standalone_mode=False)
