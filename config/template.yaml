# A vsr-shootout study. Relative paths start at this file's folder.
#   vsr-shootout check study.yaml    what is missing
#   vsr-shootout run study.yaml      run, resume or update it
#   vsr-shootout list                all types of method, and all metrics
results: results
scale: 2

# Each video file or folder of frames under `path` is one clip.
datasets:
  # With ground truth: it is downscaled and compressed into one input that every method gets.
  test: {kind: ground_truth, path: data/ground_truth}
  # Without: the clips are upscaled as they are.
  # production: {kind: source, path: data/production}

methods:
  nearest: {type: resize, filter: nearest}
  bicubic: {type: resize, filter: bicubic}
  # Any program: it reads the video {input}, and fills the folder {output} with frames or with one video.
  # mine: {type: command, command: "python upscale.py {input} {output}"}
  # Outputs that you already have: a folder of frames, or that name plus a video suffix.
  # vendor: {type: precomputed, path: "vendor/{dataset}/{clip}"}

# Each runs on the kinds of dataset that it suits. Learned metrics download their weights once:
# lpips, dists and vmaf need ground truth; clipiqa, musiq, maniqa and niqe do not; dslpips is for sources.
metrics: [psnr, psnr_y, ssim, ssim_y]

# Declare beforehand what decides, and every pair of methods gets a verdict.
# decision: {metric: psnr_y, margin: 0.1}

# site: {title: My shootout, language: en}
