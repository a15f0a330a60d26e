"""The baseline of scoring.py: one process, models loaded once, each frame decoded once, pyiqa frame by frame.

python benchmarks/plain_pyiqa_loop.py STUDY.json RESULT.json
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.standin_weights import plain_pyiqa
from vsr_shootout.hardware import torch_device
from vsr_shootout.media.read import read_frames


def main(study_file, result_file):
    study, device = json.loads(Path(study_file).read_text()), torch_device()
    models = {metric: plain_pyiqa(metric, study["weights"], device) for metric in study["metrics"]}
    (dataset,) = study["datasets"].values()
    paths = [f"{dataset['path']}/clip", *(method["path"].format(clip="clip") for method in study["methods"].values())]
    scores, seconds = defaultdict(list), defaultdict(float)
    start = time.perf_counter()
    for frames in zip(*map(read_frames, paths), strict=True):
        reference, *outputs = (
            (torch.from_numpy(f).permute(2, 0, 1)[None] / 255).contiguous().to(device) for f in frames
        )
        for metric, model in models.items():
            began = time.perf_counter()
            for method, output in zip(study["methods"], outputs, strict=True):
                fitted = output
                if metric == "dslpips":
                    fitted = torch.nn.functional.interpolate(output, reference.shape[2:], mode="area")
                score = model(fitted, reference) if model.metric_mode == "FR" else model(fitted)
                scores[method, metric].append(score.item())
            seconds[metric] += time.perf_counter() - began
    reading = time.perf_counter() - start - sum(seconds.values())
    values = [[method, metric, fmean(curve)] for (method, metric), curve in scores.items()]
    Path(result_file).write_text(json.dumps({"values": values, "seconds": seconds, "reading": reading}))


if __name__ == "__main__":
    main(*sys.argv[1:])
