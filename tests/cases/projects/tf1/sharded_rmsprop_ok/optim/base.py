from tensorflow.python.framework import ops
from tensorflow.python.ops import array_ops, control_flow_ops, gradients_impl, resource_variable_ops


class SlotOptimizer(object):
    slot_names = ()

    def slot_scope(self, var):
        return ops.name_scope(var.op.name + "_slots")

    def make_slot(self, var, name):
        with self.slot_scope(var):
            return resource_variable_ops.ResourceVariable(
                array_ops.ones(var.shape), trainable=False, name=name
            )

    def minimize(self, loss, var_list):
        updates = []
        for var, grad in zip(var_list, gradients_impl.gradients(loss, var_list)):
            slots = {name: self.make_slot(var, name) for name in self.slot_names}
            updates.append(self.apply(var, grad, **slots))
        return control_flow_ops.group(*updates)
