from absl import flags

FLAGS = flags.FlagValues()
flags.DEFINE_integer("replica_count", 2, "Model copies.", flag_values=FLAGS)
flags.DEFINE_integer("first_gpu", 1, "Device of the first copy.", flag_values=FLAGS)
flags.DEFINE_integer("gpu_count", 2, "Devices on the host.", flag_values=FLAGS)
