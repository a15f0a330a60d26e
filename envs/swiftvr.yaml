# Both SwiftVR variants, at upstream's own pins. torch.compile also needs the machine's gcc and g++.
name: swiftvr
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11  # upstream suggests 3.10, which works too, but has only an older PyAV
  - pip
  - pip:
      - av==19.2.0
      - numpy==1.26.0
      - torch==2.10.0
      - torchvision==0.25.0
      - diffusers==0.36.0
      - transformers==5.2.0
      - accelerate==1.12.0
      - safetensors==0.7.0
      - pillow==11.3.0
      - einops==0.8.2
      - decord==0.6.0
      - imageio==2.37.2
      - imageio-ffmpeg==0.6.0
