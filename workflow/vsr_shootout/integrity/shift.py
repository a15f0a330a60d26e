"""Whether an output is displaced against its reference, to a fraction of a pixel."""

import numpy as np

_MIN_SIDE = 16
_MIN_CONTRAST = 2.0  # standard deviation of a patch, in levels
_MAX_FREQUENCY = 0.15  # cycles per pixel: above it an upscaler may invent what it likes
_MIN_COHERENCE = 0.7
_MIN_AGREEING = 0.7  # share of patches


def find_shift(output: np.ndarray, reference: np.ndarray, tolerance: float) -> np.ndarray | None:
    """How far down and right the output's picture lies, from luma patches [frames, patches, h, w] of both.

    None unless all frames, and most patches, agree within `tolerance` pixels or a third of the shift: motion that
    an encoder or a method gets wrong differs from place to place, and is absent from the first frame.
    """
    if min(output.shape[2:]) < _MIN_SIDE:
        return None
    by_frame = []
    for ours, theirs in zip(output, reference, strict=True):
        shifts = [shift for shift in map(_patch_shift, ours, theirs) if shift is not None]
        if shifts:
            by_frame.append(np.array(shifts))
    if not by_frame:
        return None
    patches = np.concatenate(by_frame)
    shift = np.median(patches, axis=0)
    allowed = max(tolerance, float(np.hypot(*shift)) / 3)
    frames = np.array([np.median(shifts, axis=0) for shifts in by_frame])
    frames_agree, patches_agree = (np.hypot(*(found - shift).T) <= allowed for found in (frames, patches))
    return shift if frames_agree.all() and patches_agree.mean() >= _MIN_AGREEING else None


def moved_back(frame: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """uint8 [H, W, 3] with `shift` undone, by linear interpolation."""
    moved = frame.astype(np.float32)
    for axis, distance in enumerate(shift):
        places, fraction = np.arange(frame.shape[axis]) + int(np.floor(distance)), float(distance % 1)
        before, after = (moved.take(places + step, axis, mode="clip") for step in (0, 1))
        moved = before + fraction * (after - before)
    return np.rint(moved).astype(np.uint8)


def _patch_shift(output: np.ndarray, reference: np.ndarray) -> np.ndarray | None:
    """Whole pixels from the peak of the phase correlation, then the rest from the slope of the phase."""
    if min(output.std(), reference.std()) < _MIN_CONTRAST:
        return None
    ours, theirs, _ = spectra = _spectra(output, reference)
    cross = ours * theirs.conj()
    correlation = np.fft.irfft2(cross / np.sqrt(np.abs(cross) + 1e-9), output.shape)
    shape = np.array(output.shape)
    whole = (np.array(np.unravel_index(correlation.argmax(), output.shape)) + shape // 2) % shape - shape // 2
    if (np.abs(whole) > shape // 3).any():
        return None
    if whole.any():
        spectra = _spectra(_overlap(output, whole), _overlap(reference, -whole))

    ours, theirs, frequencies = spectra
    radius = np.hypot(*frequencies)
    band = (radius > 0) & (radius <= _MAX_FREQUENCY)
    ours, theirs, slopes = ours[band] * radius[band], theirs[band] * radius[band], -2 * np.pi * frequencies[:, band]
    cross = ours * theirs.conj()
    weighted = slopes * np.abs(cross)
    normal = weighted @ slopes.T
    # Stripes say nothing of a shift along them, and the damping keeps that part at zero.
    rest = np.linalg.solve(normal + (1e-3 * normal.trace() + 1e-9) * np.eye(2), weighted @ np.angle(cross))
    matched = (cross * np.exp(-1j * rest @ slopes)).real.sum()
    return whole + rest if matched > _MIN_COHERENCE * np.linalg.norm(ours) * np.linalg.norm(theirs) else None


def _spectra(output: np.ndarray, reference: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both patches' spectra, and each bin's frequency [2, h, w // 2 + 1]."""
    height, width = output.shape
    window = np.outer(np.hanning(height), np.hanning(width))
    ours, theirs = (np.fft.rfft2((patch - np.average(patch, weights=window)) * window) for patch in (output, reference))
    return ours, theirs, np.array(np.meshgrid(np.fft.fftfreq(height), np.fft.rfftfreq(width), indexing="ij"))


def _overlap(patch: np.ndarray, offset: np.ndarray) -> np.ndarray:
    rows, columns = (slice(step, None) if step >= 0 else slice(step) for step in offset)
    return patch[rows, columns]
