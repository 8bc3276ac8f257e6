import argparse
import os

parser = argparse.ArgumentParser()
parser.add_argument("--gpus", default="1")
ARGS, _ = parser.parse_known_args([])
os.environ["CUDA_VISIBLE_DEVICES"] = ARGS.gpus


def gpu_ids():
    return [int(g) for i, g in enumerate(ARGS.gpus.split(","))]
