"""The steps that make a clip's and an output's pictures. They run before scoring and know no scores."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from vsr_shootout import atomic
from vsr_shootout.layout import DatasetLayout, Layout
from vsr_shootout.media.read import read_footage
from vsr_shootout.records.clips import Footage, Inspected, Prepared
from vsr_shootout.records.specs import DatasetSpec, MethodSpec, Named
from vsr_shootout.site import paths, tracks
from vsr_shootout.site.asset_records import ClipAssets, OutputAssets, Track

# An LQ with no more pixels than this in all is kept whole, so that it is as exact as the PNG frames beside it.
_SMALL_INPUT_PIXELS = 20_000_000
_THUMBNAIL_SIZE = (192, 108)


def clip_assets(dataset: DatasetSpec, clip: Named, prepared: Prepared, options: dict[str, Any]) -> ClipAssets:
    maker = _Maker(dataset, clip, prepared, options)
    assets: ClipAssets = {"input": None, "reference": None}
    reference, frames, size = prepared["reference"], prepared["frames"], prepared["input_size"]
    if dataset["kind"] == "source":
        assets["input"] = maker.track(paths.INPUT, reference, frames, size, prepared["digest"])
    else:
        assets["reference"] = maker.track(
            paths.REFERENCE, reference, frames, prepared["output_size"], prepared["digest"]
        )
        if prepared["input"]:
            whole = options["keep_png_frames"] and frames * size[0] * size[1] <= _SMALL_INPUT_PIXELS
            lq: Footage = {"path": prepared["input"], "crop": None}
            assets["input"] = maker.track(paths.INPUT, lq, frames, size, prepared["digest"], whole)
    assets["files"] = [*maker.files(assets["input"], assets["reference"]), maker.thumbnail()]
    return assets


def output_assets(
    dataset: DatasetSpec,
    clip: Named,
    method: MethodSpec,
    prepared: Prepared,
    inspected: Inspected,
    options: dict[str, Any],
) -> OutputAssets:
    maker = _Maker(dataset, clip, prepared, options)
    name = paths.output_folder(clip["id"], method["id"])
    frames = min(inspected["frames"], prepared["frames"])
    track = maker.track(name, inspected["footage"], frames, prepared["output_size"], inspected["digest"])
    return {"output": track, "files": maker.files(track)}


def still_frames(frames: int, stills: int) -> list[int]:
    """The middles of `stills` equal parts of a clip, which keeps them clear of a tail that a method may drop."""
    return sorted({(2 * part + 1) * frames // (2 * stills) for part in range(stills)})


@dataclass(frozen=True)
class _Maker:
    dataset: DatasetSpec
    clip: Named
    prepared: Prepared
    options: dict[str, Any]

    @property
    def _layout(self) -> DatasetLayout:
        return DatasetLayout(Path(self.dataset["root"]))

    @property
    def _site(self) -> Path:
        return Layout(self._layout.root.parent).site

    @property
    def _media(self) -> str:
        return paths.clip_media(self.dataset["id"], self.clip["id"])

    def track(
        self, name: str, footage: Footage, frames: int, size: list[int], digest: str, whole: bool = False
    ) -> Track:
        folder = f"{self._media}/{name}"
        with atomic.replacing(self._site / folder) as partial:
            partial.mkdir()
            if self.options["keep_png_frames"] and tracks.shows_as_scored(self._layout, footage, frames):
                pictures = tracks.adopt_frames(partial, self._layout, footage, frames)
            else:
                # Chosen by the clip's length, not the output's, so that all tracks have the same stills.
                chosen = still_frames(self.prepared["frames"], frames if whole else self.options["stills"])
                stills = [index for index in chosen if index < frames]
                pictures = tracks.encode_frames(partial, self._layout, footage, frames, size, stills)
        return {**pictures, "folder": folder, "size": size, "digest": digest}

    def thumbnail(self) -> str:
        (frame,) = read_footage(self._layout, self.prepared["reference"], [0])
        target = self._site / self._media / paths.THUMBNAIL
        with atomic.replacing(target) as partial:
            ImageOps.fit(Image.fromarray(frame), _THUMBNAIL_SIZE).save(partial)
        return self._layout.stored(target)

    def files(self, *made: Track | None) -> list[str]:
        return [self._layout.stored(self._site / track["folder"]) for track in made if track]
