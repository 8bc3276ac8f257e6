# devices: cpu=1,gpu=1
from pathlib import Path
from hydra.utils import instantiate
from omegaconf import OmegaConf
base = OmegaConf.load(Path(__file__).with_name("base.yaml"))
cfg = OmegaConf.merge(base, OmegaConf.from_dotlist(["card=0"]))
instantiate(cfg.runtime).start()
