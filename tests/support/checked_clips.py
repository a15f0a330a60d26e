"""Running prepare, inspection and the gate by hand, as the workflow would."""

from pathlib import Path

from pydantic import TypeAdapter

from vsr_shootout.config.datasets import Dataset
from vsr_shootout.integrity.inspection import inspect_output
from vsr_shootout.layout import DatasetLayout, safe_id
from vsr_shootout.prepare import prepare_clip


def named(name):
    return {"name": name, "id": safe_id(name)}


def dataset_spec(folder, kind="ground_truth", scale=2, **options):
    model = TypeAdapter(Dataset).validate_python({"kind": kind, "path": folder, **options})
    root = str(folder / "results" / "set")
    return {**named("set"), "root": root, "kind": kind, "scale": scale, "options": model.model_dump(mode="json")}


def codes(record, *severities):
    """The codes of a record's findings; by default the fatal ones and the warnings."""
    return {one["code"] for one in record["findings"] if one["severity"] in (severities or ("fatal", "warn"))}


def message(record, code):
    (text,) = (one["message"] for one in record["findings"] if one["code"] == code)
    return text


class PreparedClip:
    def __init__(self, folder, path, kind="ground_truth", scale=2, name="clip", **options):
        self.dataset = dataset_spec(folder, kind, scale, **options)
        self.layout = DatasetLayout(Path(self.dataset["root"]))
        self.named = named(name)
        self.record = prepare_clip(self.dataset, self.named, str(path))

    @property
    def input(self):
        return self.layout.locate(self.record["input"])

    def inspect(self, path):
        method = {**named("method"), "type": "precomputed", "options": {}}
        restored = {"path": self.layout.stored(path), "runtime": None, "findings": []}
        return inspect_output(self.dataset, self.named, method, self.record, restored)
