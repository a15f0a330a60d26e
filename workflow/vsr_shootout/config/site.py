"""The `site` section of a study."""

from typing import ClassVar, Literal

from pydantic import Field

from vsr_shootout.config.base import Model, Need, StudyPath
from vsr_shootout.layout import Layout


class Site(Model):
    asset_options: ClassVar[set[str]] = {"stills", "keep_png_frames"}  # the others change the pages only

    title: str | None = None
    """The heading of every page."""
    language: Literal["en", "zh"] = "en"
    compare_with: list[StudyPath] = []
    """Results folders of the same study on other machines. Their timings are shown beside ours."""
    stills: int = Field(6, ge=1)
    """How many evenly spaced frames of a video are kept losslessly. The rest are shown from a lossy copy."""
    keep_png_frames: bool = True
    """Show every frame of a PNG folder losslessly. `false` treats it like a video, for a smaller site."""

    def needs(self) -> list[Need]:
        """Checked before a run; a change to any of these files rebuilds the pages."""
        remedy = "name a results folder whose run has finished, or take it out of `site.compare_with`"
        return [Need("results to compare with", Layout(folder).site_record, remedy) for folder in self.compare_with]
