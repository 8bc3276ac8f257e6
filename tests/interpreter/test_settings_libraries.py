"""Libraries that hold settings. Each expected value is what the real library gave for the same program."""

import pytest

from placelint.interpreter.values import is_vague

FILES = {
    "conf/config.yaml": """
        defaults:
          - model: small
          - machine: laptop
          - _self_
        card: 0
        device: /gpu:${card}
        maker: {_target_: parts.make, device: "${device}", inner: {_target_: parts.make, device: x}}
    """,
    "conf/model/base.yaml": "width: 1\ndepth: 1\nhome: ${..card}\n",
    "conf/model/small.yaml": "defaults: [base]\nwidth: 2\n",
    "conf/model/large.yaml": "defaults: [base]\nwidth: 8\n",
    "conf/machine/laptop.yaml": "# @package _global_\ntowers: [0]\ncard: 7\n",
    "conf/trial/big.yaml": "# @package _global_\ndefaults:\n  - override /model: large\ncard: 3\n",
    "parts.py": "def make(device, inner=None):\n    return [device, inner]\n",
    "a.yaml": "RUN:\n  CARDS: (0, 1)\n",
    "base.gin": "CARD = '/gpu:1'  # A macro.\nbuild.device = %CARD\nbuild.sizes = [1,\n  2]\n",
    "a.gin": "include 'base.gin'\nps/build.device = '/cpu:0'\n"
    "Trainer:\n  first = @build()\n  second = @ps/build\n",
    "settings.py": """
        import ml_collections
        def get_config(size="s"):
            run = {"cards": 1, "xla": False, "on": "/cpu:0"}
            return ml_collections.ConfigDict({"size": size, "run": run})
    """,
}
HYDRA = """
    import hydra
    @hydra.main(version_base=None, config_path="conf", config_name="config")
    def main(cfg):
        show(cfg.device, cfg.model.width, cfg.model.depth, cfg.model.home, list(cfg.towers), cfg.get("new"))
        show(hydra.utils.instantiate(cfg.maker)[0], hydra.utils.instantiate(cfg.maker, device="y")[0])
    main()
"""
GIN = """
    import gin
    @gin.configurable
    def build(device="/gpu:0", sizes=(), other=5):
        return device, sizes, other
    @gin.configurable
    class Trainer:
        def __init__(self, first=gin.REQUIRED, second=None):
            show(first, second())
"""
CASES = {
    "hydra": (HYDRA, [], ["/gpu:0", 2, 1, 0, [0], None, "/gpu:0", "y"]),
    "hydra overrides": (
        HYDRA,
        ["model=large", "card=2", "towers=[0,1]", "+new=/cpu:0"],
        ["/gpu:2", 8, 1, 2, [0, 1], "/cpu:0", "/gpu:2", "y"],
    ),
    "hydra trial": (HYDRA, ["+trial=big"], ["/gpu:3", 8, 1, 3, [0], None, "/gpu:3", "y"]),
    "omegaconf": (
        """
        from omegaconf import OmegaConf
        a = {"card": 0, "on": "/gpu:${.card}"}
        base = OmegaConf.create({"a": a, "b": "${a}", "c": "${oc.env:NOPE,x}"})
        cfg = OmegaConf.merge(base, OmegaConf.load("a.yaml"), OmegaConf.from_cli())
        show(cfg.b.on, base.b.on, cfg.c, cfg.RUN["CARDS"], isinstance(cfg, dict), "d" in cfg, dict(**cfg.a))
        OmegaConf.update(cfg, "a.card", 4)
        show(OmegaConf.to_container(cfg, resolve=True)["b"], OmegaConf.select(cfg, "a.none", default=1))
        """,
        ["a.card=1"],
        [
            "/gpu:1",
            "/gpu:0",
            "x",
            "(0, 1)",
            False,
            False,
            {"card": 1, "on": "/gpu:1"},
            {"card": 4, "on": "/gpu:4"},
            1,
        ],
    ),
    "gin": (
        GIN
        + """
    gin.parse_config_files_and_bindings(["a.gin"], ["build.other = 6"])
    Trainer()
    with gin.config_scope("ps"):
        show(build(other=7), build("/gpu:2")[0], gin.query_parameter("build.other"))
    """,
        [],
        [("/gpu:1", [1, 2], 6), ("/cpu:0", [1, 2], 6), ("/cpu:0", [1, 2], 7), "/gpu:2", 6],
    ),
    "ml_collections": (
        """
        import sys
        from absl import flags
        from ml_collections import config_flags
        held = config_flags.DEFINE_config_file("config")
        flags.FLAGS(sys.argv)
        config = held.value
        config.unlock()
        config.towers = config.run.get_ref("cards")
        config.run.cards += 1
        show(config.size, config.run.to_dict(), config.towers, list(config), config.get("none", 0))
        """,
        ["--config=settings.py:l", "--config.run.cards=2", "--config.run.xla", "--config.run.on=/gpu:1"],
        ["l", {"cards": 3, "xla": True, "on": "/gpu:1"}, 3, ["run", "size", "towers"], 0],
    ),
    "yacs": (
        """
        from yacs.config import CfgNode
        defaults = CfgNode({"RUN": {"CARDS": [0], "ON": "/cpu:0"}})
        cfg = defaults.clone()
        cfg.merge_from_file("a.yaml")
        cfg.merge_from_list(["RUN.ON", "/gpu:1"])
        show(cfg.RUN.CARDS, cfg.RUN.ON, defaults.RUN.ON)
        """,
        [],
        [[0, 1], "/gpu:1", "/cpu:0"],
    ),
    "attribute dictionaries": (
        """
        import addict, box, easydict, munch
        data = {"a": {"b": 1}, "c": [{"d": 2}]}
        for made in (addict.Dict(data), box.Box(data), easydict.EasyDict(data), munch.munchify(data)):
            made.a.b += 1
            show(made["a"]["b"], made.c[0].d)
        grown = addict.Dict()
        grown.x.y = 3
        show(grown.to_dict(), bool(grown.z), hasattr(munch.Munch(data).a, "b"))
        show(box.Box.from_yaml(filename="a.yaml").RUN.CARDS)
        """,
        [],
        [2, 2, 2, 2, 2, 2, 2, 2, {"x": {"y": 3}}, False, False, "(0, 1)"],
    ),
}
LAUGHS = {f"a{i}": f"${{a{i + 1}}}${{a{i + 1}}}" for i in range(60)}
OMEGACONF = "from omegaconf import OmegaConf as O\n"
UNKNOWN = {
    "gin before any config": (GIN + "\n    show(build()[0])", []),
    "gin with a missing file": (GIN + "\n    gin.parse_config_file('none.gin'); show(build()[0])", []),
    "hydra with a missing option": (HYDRA, ["model=huge"]),
    "hydra's sweep": (HYDRA, ["-m", "card=0,1"]),
    "the linter's environment": (OMEGACONF + "show(O.create({'a': '${oc.env:HOME,x}'}).a)", []),
    "references without end": (OMEGACONF + f"show(O.create({LAUGHS}).a0)", []),
    "a merge with a missing file": (OMEGACONF + "show(O.merge({'a': 1}, O.load('none.yaml')).a)", []),
    "yacs with a missing file": (
        "from yacs.config import CfgNode as N\n"
        "c = N({'a': {'b': 1}}); c.merge_from_file('x.yaml'); show(c.a.b)",
        [],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_values_are_the_real_librarys(run, name):
    program, arguments, expected = CASES[name]
    assert run({**FILES, "main.py": program}, arguments).shown == expected


@pytest.mark.parametrize("name", UNKNOWN)
def test_what_cannot_be_told_is_unknown(run, name):
    program, arguments = UNKNOWN[name]
    assert is_vague(run({**FILES, "main.py": program}, arguments).shown[0])
