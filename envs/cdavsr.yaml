# Both CDA-VSR variants. Neither needs mmcv or BasicSR. torch.compile also needs the machine's gcc and g++.
name: cdavsr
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
