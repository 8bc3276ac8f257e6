# devices: cpu=1,gpu=1
import hydra
with hydra.initialize(config_path="conf", version_base=None):
    cfg = hydra.compose("config")
hydra.utils.instantiate(cfg.job)
