"""The ways in which we encode video. Each gives the same bytes on every machine with the same FFmpeg."""

from dataclasses import dataclass

# x264's output depends on its number of threads, so that number is fixed, whatever the machine has.
_REPRODUCIBLE = "threads=8:sliced-threads=0:cpu-independent=1"
# swscale sites chroma at the centre, and H.264 means the left unless told otherwise.
_YUV = f"{_REPRODUCIBLE}:chromaloc=1"


@dataclass(frozen=True)
class Encoding:
    codec: str
    pixel_format: str
    options: dict[str, str]
    suffix: str = ".mp4"
    # 4:2:0 cannot hold an odd size. Such frames get full chroma, or else repeat their last row and column.
    pads_odd_sizes: bool = False


def lq(crf: int) -> Encoding:
    """The shared input: an I frame every 25 and otherwise P frames with one reference, as motion vectors need."""
    structure = "keyint=25:min-keyint=25:scenecut=0:bframes=0:ref=1:weightp=0"
    return Encoding("libx264", "yuv420p", {"crf": str(crf), "preset": "medium", "x264-params": f"{structure}:{_YUV}"})


DELIVERY = Encoding("libx264", "yuv420p", {"crf": "17", "preset": "medium", "x264-params": _YUV})

LOSSLESS = Encoding("libx264rgb", "rgb24", {"qp": "0", "preset": "ultrafast", "x264-params": _REPRODUCIBLE})

# For browsers, which play only 4:2:0. Tagged as sRGB, to look like a PNG of the same frame; short GOPs seek quickly.
PREVIEW = Encoding(
    "libx264",
    "yuv420p",
    {"crf": "18", "preset": "veryfast", "x264-params": f"keyint=25:colorprim=bt709:transfer=iec61966-2-1:{_YUV}"},
    pads_odd_sizes=True,
)
