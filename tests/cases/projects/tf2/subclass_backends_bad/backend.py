import tensorflow as tf


class Backend:
    known = {}

    def __init_subclass__(cls, key, **kwargs):
        super().__init_subclass__(**kwargs)
        Backend.known[key] = cls

    @staticmethod
    def named(key):
        return Backend.known[key]

    def __init__(self, rank):
        self.scope = tf.device(self.template.format(kind=self.kind.value, rank=rank))

    def __enter__(self):
        return self.scope.__enter__()

    def __exit__(self, *exc):
        return self.scope.__exit__(*exc)
