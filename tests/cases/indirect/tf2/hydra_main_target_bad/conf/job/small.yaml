_target_: jobs.Job.create
device: cuda:0
