# The workflow itself, with every metric but DOVER. From a checkout: conda env create -f envs/shootout.yaml
name: shootout
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      # One PyAV in every environment, so that every method is decoded and encoded by the same FFmpeg.
      - av==19.2.0
      - numpy>=1.26,<3
      # conda runs pip in this file's folder.
      - -e ..[spandrel]
