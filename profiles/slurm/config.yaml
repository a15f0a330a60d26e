# Needs `pip install ".[slurm]"`, and the checkout, the study and the results on a file system that the nodes share.
executor: slurm
jobs: 32
latency-wait: 60
resources:
  shards: 8 # jobs that the clips are dealt to
default-resources:
  gpu: 1 # a job runs one lane for each
  cpus_per_gpu: 8
  mem_mb: 64000
  runtime: 720 # minutes; after a timeout the same command resumes
  # slurm_partition: gpu
  # slurm_account: mine
