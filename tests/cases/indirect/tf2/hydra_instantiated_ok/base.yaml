card: 0
runtime:
  _target_: machine.Runtime
  index: ${card}
