_target_: jobs.Job.create
device: gpu:0
