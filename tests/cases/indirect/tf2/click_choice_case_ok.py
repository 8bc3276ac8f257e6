# devices: cpu=1,gpu=1
import click
import tensorflow as tf
@click.command()
@click.option("--kind", type=click.Choice(["CPU", "GPU"], case_sensitive=False))
@click.option("--card", type=click.IntRange(0, 0, clamp=True))
def main(kind, card):
    tf.config.set_soft_device_placement(False)
    with tf.device(f"/{kind}:{card}"):
        tf.ones([2]) + 1
main(["--kind", "Gpu", "--card", "3"], standalone_mode=False)
