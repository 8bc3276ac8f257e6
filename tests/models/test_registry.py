"""A model is found whatever was looked up before it, or results would depend on the order of the files."""

from placelint.tensorflow.runtime import registry
from tools.model_index import index_text


def test_the_index_lists_every_model():
    assert registry.INDEX.read_text(encoding="utf-8") == index_text(), "run `python -m tools.model_index`"
