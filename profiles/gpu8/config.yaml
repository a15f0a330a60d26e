# One machine with eight GPUs. Each gets a lane with an eighth of the CPU cores.
resources:
  gpus: 8
