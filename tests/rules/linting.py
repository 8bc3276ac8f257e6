"""Short programs for the rules' tests. A trailing `# name` comment names a line."""

from textwrap import dedent

from support import check

GRAPH = "import tensorflow.compat.v1 as tf\ntf.disable_eager_execution()\n"
EAGER = "import tensorflow as tf\n"
STRICT = "tf.Session().run(tf.no_op())  # session\n"
SOFT = "tf.Session(config=tf.ConfigProto(allow_soft_placement=True)).run(tf.no_op())  # session\n"


class Linted:
    def __init__(self, body, head=GRAPH, run=STRICT, devices="cpu=1,gpu=2", **options):
        self._lines = (head + dedent(body) + run).split("\n")
        self.findings = check("\n".join(self._lines), devices=devices, **options).findings

    def only(self, rule):
        assert [finding.rule for finding in self.findings] == [rule], self.findings
        return self.findings[0]

    def line(self, span):
        return self._lines[span.line - 1].partition("  # ")[2]

    def labels(self, spans):
        return [(self.line(span), span.message) for span in spans]

    def text(self, span):
        return self._lines[span.line - 1][span.column - 1 : span.end_column - 1]
