"""What a user might bring to a study: an upscaler script, an adapter and metrics. All can be told to misbehave."""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import av
import numpy as np


def decoded(video):
    with av.open(str(video)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def enlarge(frame, scale=2):
    return frame.repeat(scale, axis=0).repeat(scale, axis=1)


def mean_error(output, reference, power=1):
    return float(np.mean(np.abs(output.astype(float) - reference) ** power))


def brightness(output):
    return float(output.mean())


def faulty(output, reference, flag, fault):
    """Misbehaves while the file `flag` exists; the faults named `..._once` remove it."""
    if Path(flag).exists():
        if fault.endswith("_once"):
            Path(flag).unlink()
        if fault.startswith("crash"):
            os.kill(os.getpid(), signal.SIGKILL)
        if fault.startswith("freeze"):
            os.kill(os.getpid(), signal.SIGSTOP)
        if fault.startswith("hang"):
            time.sleep(600)
        raise RuntimeError("the metric broke")
    return mean_error(output, reference)


def note(diary, **event):
    with Path(diary).open("a") as file:
        file.write(json.dumps({"pid": os.getpid(), "gpu": os.environ["CUDA_VISIBLE_DEVICES"], **event}) + "\n")


def sleep_and_note(diary, name, seconds):
    start = time.time()
    time.sleep(seconds)
    note(diary, event="work", name=name, start=start, end=time.time())


_loaded = set()


def sleeping_metric(output, diary, name, seconds):
    if name not in _loaded:
        _loaded.add(name)
        note(diary, event="load", name=name)
    sleep_and_note(diary, name, seconds)
    return brightness(output)


class SleepingRestorer:
    revision = None

    def __init__(self, options, scale):
        self.options, self.scale = options, scale
        note(options["diary"], event="load", name=options["name"], python=sys.prefix)

    def restore(self, job):
        sleep_and_note(**self.options)
        for frame in decoded(job.input):
            yield enlarge(frame, self.scale)


def main():
    from PIL import Image

    parser = argparse.ArgumentParser()
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--only", default="", help="misbehave on the clips whose file name starts so")
    parser.add_argument("--while", dest="flag", type=Path, default=Path(), help="and while this file exists")
    parser.add_argument("--drop", type=int, default=0)
    parser.add_argument("--fail", action="store_true")
    parser.add_argument("--hang", action="store_true")
    options = parser.parse_args()
    frames = decoded(options.input)
    if options.input.name.startswith(options.only) and options.flag.exists():
        if options.fail:
            sys.exit("the upscaler broke")
        if options.hang:
            subprocess.Popen(["sleep", "600"], start_new_session=True)
            Path("hanging").touch()
            time.sleep(600)
        frames = frames[: len(frames) - options.drop]
    for index, frame in enumerate(frames):
        Image.fromarray(enlarge(frame)).save(options.output / f"{index}.png")


if __name__ == "__main__":
    main()
