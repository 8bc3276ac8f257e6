"""A class whose metaclass has a base that is out of sight is still a class, and no library's object."""

import pytest

from support import check

PROGRAM = """
import abc, framework, random
import tensorflow as tf

class Meta(abc.ABCMeta, framework.Meta):
    pass

class Layer(framework.Base, metaclass=Meta):
    pass

{use}
with tf.device("/gpu:3"):
    tf.Session().run(tf.constant(1.0) + 1)
"""


@pytest.mark.parametrize(
    "use", ["framework.register(Layer)", "framework.register([Layer])", "random.shuffle(Layer)"]
)
def test_unseen_code_may_be_given_it(use):
    report = check(PROGRAM.format(use=use), devices="cpu=1,gpu=1", tensorflow="1.15")
    assert ([each.rule for each in report.findings], report.incomplete) == (["missing-device"], ())
