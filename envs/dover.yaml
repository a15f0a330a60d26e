# The DOVER metric: what its networks import. Upstream's torch 1.13 is not needed, and knows no recent GPU.
name: dover
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - av==19.2.0
      - numpy>=1.26,<3
      - torch==2.10.0
      - torchvision==0.25.0
      - safetensors>=0.7,<1
      - timm>=1,<2
      - einops>=0.8,<1
      - pyyaml>=6,<7
