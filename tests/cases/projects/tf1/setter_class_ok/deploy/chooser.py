class Chooser(object):
    host_suffixes = ("Summary",)

    def __init__(self, worker):
        self.worker = worker

    def __call__(self, op):
        if op.type.endswith(self.host_suffixes) or op.name.endswith("/tags"):
            return "/cpu:0"
        if op.type in ("VariableV2", "VarHandleOp"):
            return self.for_variable(op)
        return self.worker


class Balanced(Chooser):
    host_suffixes = Chooser.host_suffixes + ("PyFunc",)

    def __init__(self, worker, pool):
        super(Balanced, self).__init__(worker)
        self.pool, self.count = pool, 0

    def for_variable(self, op):
        self.count += 1
        return self.pool[self.count % len(self.pool)]
