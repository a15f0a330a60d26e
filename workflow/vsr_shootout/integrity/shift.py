"""Whether an output is displaced against its reference, to a fraction of a pixel."""

from typing import NamedTuple

import numpy as np

_MIN_SIDE = 16
_MIN_CONTRAST = 2.0  # standard deviation of a patch, in levels
_MAX_FREQUENCY = 0.15  # cycles per pixel: above it an upscaler may invent what it likes
_MIN_COHERENCE = 0.7
_BEST_ACCURACY = 0.03  # pixels; keeps one clean patch from outvoting the others
_MIN_STANDARD_ERRORS = 8


class Shift(NamedTuple):
    pixels: np.ndarray  # how far down and right the output's picture lies
    # Motion that an encoder or a method gets wrong changes with time, and is absent from the first frame.
    in_every_frame: bool
    is_sure: bool  # that, and it stands out from the noise


class _Estimate(NamedTuple):
    pixels: np.ndarray  # [2]
    information: np.ndarray  # [2, 2]: the inverse of its covariance. Stripes say nothing of a shift along them


def find_shift(output: np.ndarray, reference: np.ndarray) -> Shift | None:
    """From luma patches [frames, patches, h, w] of both. None if they hold too little to tell."""
    if min(output.shape[2:]) < _MIN_SIDE:
        return None
    found = [[patch for patch in map(_patch_shift, *pair) if patch] for pair in zip(output, reference, strict=True)]
    frames = {index: _pooled(patches) for index, patches in enumerate(found) if patches}
    if not frames:
        return None
    shift, information = _pooled(list(frames.values()))
    shares = [
        one.pixels @ one.information @ shift / (shift @ one.information @ shift + 1e-9) for one in frames.values()
    ]
    in_every_frame = all(0.5 < share < 1.6 for share in shares)
    # A picture that is mostly beyond recognition, or is seen only after it has moved, proves nothing.
    recognised = sum(map(len, found)) >= (reference.std(axis=(2, 3)) >= _MIN_CONTRAST).sum() / 3
    stands_out = (
        recognised and (0 in frames or len(frames) > 2) and shift @ information @ shift > _MIN_STANDARD_ERRORS**2
    )
    return Shift(shift, in_every_frame, bool(in_every_frame and stands_out))


def moved_back(frame: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """uint8 [H, W, 3] with `shift` undone, by linear interpolation."""
    moved = frame.astype(np.float32)
    for axis, distance in enumerate(shift):
        places, fraction = np.arange(frame.shape[axis]) + int(np.floor(distance)), float(distance % 1)
        before, after = (moved.take(places + step, axis, mode="clip") for step in (0, 1))
        moved = before + fraction * (after - before)
    return np.rint(moved).astype(np.uint8)


def _pooled(estimates: list[_Estimate]) -> _Estimate:
    """Their weighted mean, with less weight for those far from the rest."""
    shifts, informations = (np.array(parts) for parts in zip(*estimates, strict=True))
    pooled = np.median(shifts, axis=0)
    for _ in range(3):
        distances = np.einsum("ni,nij,nj->n", shifts - pooled, informations, shifts - pooled)
        weighted = informations / (1 + distances / 9)[:, None, None]
        pooled = np.linalg.solve(weighted.sum(axis=0), np.einsum("nij,nj->i", weighted, shifts))
    return _Estimate(pooled, weighted.sum(axis=0))


def _patch_shift(output: np.ndarray, reference: np.ndarray) -> _Estimate | None:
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
    normal += (1e-4 * normal.trace() + 1e-9) * np.eye(2)
    rest = np.linalg.solve(normal, weighted @ np.angle(cross))
    left_over = cross * np.exp(-1j * rest @ slopes)
    if left_over.real.sum() <= _MIN_COHERENCE * np.linalg.norm(ours) * np.linalg.norm(theirs):
        return None
    # The window and the spectrum's symmetry leave about one bin in four independent.
    variance = 4 * (np.abs(cross) * np.angle(left_over) ** 2).mean()
    return _Estimate(whole + rest, np.linalg.inv(variance * np.linalg.inv(normal) + _BEST_ACCURACY**2 * np.eye(2)))


def _spectra(output: np.ndarray, reference: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both patches' spectra, and each bin's frequency [2, h, w // 2 + 1]."""
    height, width = output.shape
    window = np.outer(np.hanning(height), np.hanning(width))
    ours, theirs = (np.fft.rfft2((patch - np.average(patch, weights=window)) * window) for patch in (output, reference))
    return ours, theirs, np.array(np.meshgrid(np.fft.fftfreq(height), np.fft.rfftfreq(width), indexing="ij"))


def _overlap(patch: np.ndarray, offset: np.ndarray) -> np.ndarray:
    rows, columns = (slice(step, None) if step >= 0 else slice(step) for step in offset)
    return patch[rows, columns]
