# yaml-language-server: $schema=study.schema.json
# 768p upscaled 2x: SwiftVR and CDA-VSR against plain resizing. Relative paths start at the project's folder.
# `vsr-shootout check` says what is still missing.
results: results
scale: 2

datasets:
  minimax20: {kind: source, path: data/minimax20, delivery: native}
  udm10: {kind: ground_truth, path: data/UDM10/GT, align: 32}
  youhq40: {kind: ground_truth, path: data/YouHQ40, align: 32}

methods:
  src_nearest_2x: {type: resize, filter: nearest}
  src_bicubic_2x: {type: resize, filter: bicubic}
  swiftvr_official: {type: swiftvr, variant: official, repo: ~/SwiftVR, checkpoint: ~/ckpt/swiftvr, conda: swiftvr}
  swiftvr_optimised: {type: swiftvr, variant: optimised, repo: ~/SwiftVR, checkpoint: ~/ckpt/swiftvr, conda: swiftvr}
  cdavsr_official:
    {type: cdavsr, variant: official, repo: ~/CDA-VSR, checkpoint: ~/CDA-VSR/pretrained_models/best.pth, conda: cdavsr}
  cdavsr_optimised: {type: cdavsr, variant: optimised, checkpoint: ~/CDA-VSR/pretrained_models/best.pth, conda: cdavsr}

# Each runs on the kinds of dataset that it suits.
metrics:
  - psnr
  - psnr_y
  - ssim
  - ssim_y
  - lpips
  - dists
  - musiq
  - clipiqa
  - maniqa
  - niqe
  - {name: dover, repo: ~/DOVER}
  - dslpips

site:
  title: 768p → 2× upscaler shootout
