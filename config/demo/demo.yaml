# The built-in study: a camera moving over photographs, upscaled by filters that need no GPU.
datasets:
  photos: {kind: ground_truth, path: clips/ground_truth}
  production: {kind: source, path: clips/source, frames: 3}

methods:
  nearest: {type: resize, filter: nearest}
  bicubic: {type: resize, filter: bicubic}
  lanczos: {type: resize, filter: lanczos}
  sharpened: {type: python, restorer: "sharpen.py:Sharpen", options: {amount: 1.0}}

metrics:
  - psnr_y
  - ssim_y
  - vmaf
  - lpips_vgg
  - dists
  - flicker
  - clipiqa
  - {name: dspsnr_y, type: downscaled, metric: psnr_y}

decision: {metric: psnr_y, margin: 0.1}

site: {title: vsr-shootout demo}
