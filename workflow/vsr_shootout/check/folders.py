"""Whether the results folder is safe to write, and has room."""

import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from vsr_shootout.config.methods import Precomputed
from vsr_shootout.plan import fingerprints
from vsr_shootout.plan.clip_steps import Prepare, Restore
from vsr_shootout.plan.step import Step
from vsr_shootout.plan.study import Plan


def overlaps(plan: Plan) -> Iterator[str]:
    """We replace and delete files in our own folders, so they must hold nothing of the user's."""
    results = plan.layout.root.resolve()
    ours = [dataset.root for dataset in plan.datasets.values()] + [plan.layout.site.resolve()]
    inputs = {f"datasets.{dataset.name}": dataset.model.path.resolve() for dataset in plan.datasets.values()}
    for key, path in inputs.items():
        if results.is_relative_to(path):
            yield f"results: {results} lies inside {path}, the input of {key}. Name a folder outside it."
    for method in plan.methods.values():
        if isinstance(method.model, Precomputed):
            for dataset in plan.datasets.values():
                place = Path(str(method.model.path).replace("{dataset}", dataset.name)).resolve()
                inputs[f"methods.{method.named['name']} for {dataset.name}"] = place
    for key, path in inputs.items():
        for folder in ours:
            if path.is_relative_to(folder):
                yield f"{key}: {path} lies inside {folder}, which the workflow writes. Move it, or change `results`."
    for folder in ours:
        is_ours = plan.layout.lock().exists() or (folder / "manifest.json").exists() or (folder / "site.json").exists()
        if not is_ours and any(map(Path.is_file, folder.rglob("*"))):
            yield f"results: {folder} already holds files that are not ours. Move them, or change `results`."


def lack_of_space(plan: Plan, due: list[Step]) -> Iterator[str]:
    """A rough figure: each copy of a ground truth, and each output, is taken to be as large as its clip's files."""
    new = [step for step in due if isinstance(step, Prepare | Restore) and step.record is None]
    copies = Counter(
        step.clip.paths[0] for step in new if isinstance(step, Restore) or step.dataset.model.kind == "ground_truth"
    )
    needed = sum(count * size for path, count in copies.items() for _, size, _ in fingerprints.of_footage([path]))
    root = plan.layout.root.resolve()
    free = shutil.disk_usage(next(folder for folder in (root, *root.parents) if folder.exists())).free
    if free < needed:
        yield (
            f"results: {root} has {free / 2**20:,.0f} MiB free, and this run needs about {needed / 2**20:,.0f} MiB. "
            "Free some space, or change `results`."
        )
