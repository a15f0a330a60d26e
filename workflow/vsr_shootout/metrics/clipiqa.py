"""CLIP-IQA (Wang et al., 2023): how much more a frame resembles praise than blame, over five pairs of prompts."""

from torch import Tensor
from torch.nn import functional

from vsr_shootout.metrics import clip_rn50
from vsr_shootout.metrics.contract import Setup
from vsr_shootout.metrics.layers import Checkpoint, Standardise, undefined
from vsr_shootout.metrics.precision import FLOAT32, choose_precision

# Praise and blame in turn, each with its tokens in CLIP's vocabulary, which spares loading the tokeniser.
PROMPTS = {
    "Good image": (886, 2867),
    "bad image": (2103, 2867),
    "Sharp image": (8157, 2867),
    "blurry image": (21977, 2867),
    "sharp edges": (8157, 20938),
    "blurry edges": (21977, 20938),
    "High resolution image": (1400, 9977, 2867),
    "low resolution image": (1042, 9977, 2867),
    "Noise-free image": (9307, 268, 1139, 2867),
    "noisy image": (33495, 2867),
}
_MEAN, _STD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
_SMALLEST_SIDE = 31


class ClipIqa:
    undefined_when = f"a side of them is under {_SMALLEST_SIDE} px"

    def __init__(self, setup: Setup) -> None:
        self._arithmetic = choose_precision(setup)
        self.precision = self._arithmetic.description
        self.batch_pixels = 2**18 if setup.device.type == "cpu" else 2**23
        self._standardise = Standardise(_MEAN, _STD, setup.device)
        self._resnet = clip_rn50.ResNet(Checkpoint(setup, "clip_rn50", self._arithmetic))
        exact = Checkpoint(setup, "clip_rn50")
        self._pool = clip_rn50.AttentionPool(exact)
        with FLOAT32.applied():
            prompts = functional.normalize(clip_rn50.embed_texts(exact, list(PROMPTS.values())))
        # A softmax over two logits is the sigmoid of their difference.
        self._preferences = exact["logit_scale"].exp() * (prompts[0::2] - prompts[1::2])

    def reference_features(self, reference: Tensor) -> None:
        return None

    def score(self, output: Tensor, features: None) -> Tensor:
        if min(output.shape[2:]) < _SMALLEST_SIDE:
            return undefined(output)
        with self._arithmetic.applied():
            image_features = self._resnet(self._standardise(output))
        with FLOAT32.applied():
            return (functional.normalize(self._pool(image_features)) @ self._preferences.T).sigmoid().mean(1)


def load(setup: Setup) -> ClipIqa:
    return ClipIqa(setup)
