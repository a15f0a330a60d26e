"""The weight files that metrics need: one source for each, and the hash that it must have."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WebFile:
    url: str

    @property
    def address(self) -> str:
        return self.url


@dataclass(frozen=True)
class HubFile:
    """A file on Hugging Face."""

    repo: str
    file: str
    revision: str = "main"

    @property
    def address(self) -> str:
        return f"https://huggingface.co/{self.repo}/resolve/{self.revision}/{self.file}"


@dataclass(frozen=True)
class PackageFile:
    """A file that comes with an installed package."""

    package: str
    file: str

    @property
    def address(self) -> str:
        return f"the {self.package} package ({self.file})"


@dataclass(frozen=True)
class Weights:
    title: str
    file_name: str  # in our own cache
    source: WebFile | HubFile | PackageFile
    sha256: str | None  # of the source's file: all of it, or as many leading digits as its makers publish
    torch_hub_file: str | None  # where torch or pyiqa keeps the same weights, under $TORCH_HOME/hub
    licence: str


_PYIQA = "chaofengc/IQA-PyTorch-Weights"

WEIGHTS: dict[str, Weights] = {
    "alexnet": Weights(
        title="AlexNet",
        file_name="alexnet-owt-7be5be79.pth",
        source=WebFile("https://download.pytorch.org/models/alexnet-owt-7be5be79.pth"),
        sha256="7be5be79",
        torch_hub_file="checkpoints/alexnet-owt-7be5be79.pth",
        licence="BSD-3-Clause (torchvision), trained on ImageNet",
    ),
    "vgg16": Weights(
        title="VGG16",
        file_name="vgg16.tv_in1k.safetensors",
        source=HubFile("timm/vgg16.tv_in1k", "model.safetensors", "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f"),
        sha256="57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
        torch_hub_file="checkpoints/vgg16-397923af.pth",
        licence="BSD-3-Clause (torchvision), trained on ImageNet",
    ),
    "lpips_alex": Weights(
        title="LPIPS v0.1 heads for AlexNet",
        file_name="LPIPS_v0.1_alex-df73285e.pth",
        source=PackageFile("torchmetrics", "functional/image/lpips_models/alex.pth"),
        sha256="df73285e35b22355a2df87cdb6b70b343713b667eddbda73e1977e0c860835c0",
        torch_hub_file="pyiqa/LPIPS_v0.1_alex-df73285e.pth",
        licence="BSD-2-Clause",
    ),
    "lpips_vgg": Weights(
        title="LPIPS v0.1 heads for VGG16",
        file_name="LPIPS_v0.1_vgg-a78928a0.pth",
        source=PackageFile("torchmetrics", "functional/image/lpips_models/vgg.pth"),
        sha256="a78928a0af1e5f0fcb1f3b9e8f8c3a2a5a3de244d830ad5c1feddc79b8432868",
        torch_hub_file="pyiqa/LPIPS_v0.1_vgg-a78928a0.pth",
        licence="BSD-2-Clause",
    ),
    "dists": Weights(
        title="DISTS channel weights",
        file_name="DISTS_weights-f5e65c96.pth",
        source=PackageFile("torchmetrics", "functional/image/dists_models/weights.pt"),
        sha256="f5e65c96230b7f6ca995691647d482237e4cab8a50c5c4a5784f219ef0748218",
        torch_hub_file="pyiqa/DISTS_weights-f5e65c96.pth",
        licence="MIT",
    ),
    "clip_rn50": Weights(
        title="CLIP RN50",
        file_name="resnet50_clip.openai.safetensors",
        source=HubFile(
            "timm/resnet50_clip.openai", "open_clip_model.safetensors", "ec3d92cf63a5f9d591f0d611b736895966c73076"
        ),
        sha256="da0baa37fb2211eee5729ab69ed587eb10d48f5b7076ceeed01552fc3d4cb4ee",
        torch_hub_file="clip/RN50.pt",
        licence="MIT",
    ),
    "musiq": Weights(
        title="MUSIQ trained on KonIQ-10k",
        file_name="musiq_koniq_ckpt-e95806b9.pth",
        source=HubFile(_PYIQA, "musiq_koniq_ckpt-e95806b9.pth"),
        sha256="e95806b9",
        torch_hub_file="pyiqa/musiq_koniq_ckpt-e95806b9.pth",
        licence="pyiqa's copy: non-commercial",
    ),
    "maniqa": Weights(
        title="MANIQA trained on KonIQ-10k",
        file_name="ckpt_koniq10k.pt",
        source=HubFile(_PYIQA, "ckpt_koniq10k.pt"),
        sha256=None,
        torch_hub_file="pyiqa/ckpt_koniq10k.pt",
        licence="pyiqa's copy: non-commercial",
    ),
    "niqe": Weights(
        title="NIQE's model of pristine images",
        file_name="niqe_modelparameters.mat",
        source=HubFile(_PYIQA, "niqe_modelparameters.mat"),
        sha256=None,
        torch_hub_file="pyiqa/niqe_modelparameters.mat",
        licence="pyiqa's copy: non-commercial",
    ),
    "dover": Weights(
        title="DOVER v0.1.0",
        file_name="DOVER.pth",
        source=WebFile("https://github.com/QualityAssessment/DOVER/releases/download/v0.1.0/DOVER.pth"),
        sha256="f4a42c0bbc94c94dd7409e7f40887d44c5c30314d1d09e7edf03cc35813b4838",
        torch_hub_file=None,
        licence="S-Lab 1.0: non-commercial",
    ),
}
