"""Which streams give usable motion vectors, and making one that does.

An exported vector does not say which frame it points into. Only with P frames and one reference is that always
the previous frame.
"""

import re
from pathlib import Path

from av.sidedata.sidedata import SideDataContainer
from av.video.frame import PictureType

from vsr_shootout import liveness
from vsr_shootout.media import colour, decode, encodings, parallel
from vsr_shootout.media.read import read_frames
from vsr_shootout.media.write import write_video

GOP = 25
_PROFILES_WITHOUT_CHROMA_FIELDS = {66, 77, 88}  # Baseline, Main, Extended


def unfit(path: Path) -> str | None:
    """Why the video will not do, to follow "this input". None if it will."""
    with decode.open_video(path, parallel.thread_count()) as stream:
        if stream.codec_context.name != "h264":
            return f"is {stream.codec_context.name}"
        for index, frame in enumerate(decode.video_frames(path, stream)):
            liveness.beat()
            if frame.pict_type != (PictureType.P if index % GOP else PictureType.I):
                return f"has a frame of type {PictureType(frame.pict_type).name} at index {index}"
            if not colour.is_yuv(frame.format) or colour.depth(frame.format) != 8:
                return f"is {frame.format.name}, not 8-bit YUV"
            if frame.interlaced_frame:
                return "is interlaced"
            if SideDataContainer(frame).get("DISPLAYMATRIX") is not None:  # type: ignore[call-arg]
                return "is tagged as rotated"
        references = _reference_frames(stream.codec_context.extradata or b"")
    return None if references in (0, 1) else f"has {references or 'an unknown number of'} reference frames"


def reencode(path: Path, target: Path, fps: float, crf: int) -> None:
    """The video as it is displayed, encoded as the shared LQ is."""
    write_video(target, read_frames(path), fps, encodings.lq(crf))


def _reference_frames(extradata: bytes) -> int | None:
    """`max_num_ref_frames` of the sequence parameter set (H.264, 7.3.2.1.1), which PyAV does not offer.

    None if there is none, or if it has scaling matrices or a cycle of picture orders, which we do not parse.
    """
    # After the header of an avcC box, or after a start code.
    found = re.search(rb"(?:\A\x01.{7}|\0\0\x01)[\x27\x47\x67](.{5,})", extradata, re.DOTALL)
    if not found:
        return None
    payload = found[1].replace(b"\0\0\x03", b"\0\0")
    bits = (byte >> shift & 1 for byte in payload[3:] for shift in range(7, -1, -1))

    def number() -> int:
        """An Exp-Golomb code."""
        value = 1
        for _ in range(next(zeros for zeros, bit in enumerate(bits) if bit)):
            value = 2 * value + next(bits)
        return value - 1

    number()  # seq_parameter_set_id
    if payload[0] not in _PROFILES_WITHOUT_CHROMA_FIELDS:
        if number() == 3:  # chroma_format_idc
            next(bits)  # separate_colour_plane_flag
        number(), number(), next(bits)  # two bit depths, and the lossless flag
        if next(bits):  # seq_scaling_matrix_present_flag
            return None
    number()  # log2_max_frame_num_minus4
    order_type = number()
    if order_type == 1:
        return None
    if order_type == 0:
        number()  # log2_max_pic_order_cnt_lsb_minus4
    return number()
