import pytest
from pydantic import ValidationError

SWIFTVR = {"type": "swiftvr", "variant": "official", "repo": "repo", "checkpoint": "weights"}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"type": "command", "command": "up {input} ${output}"}, "must write to the folder"),
        ({"type": "precomputed", "path": "vendor/{dataset}"}, "must hold"),
        ({"type": "python", "restorer": "mine.py"}, "file.py:name"),
        ({"type": "python", "restorer": "my/adapter:load"}, "file.py:name"),
        (SWIFTVR | {"clip_len": 6}, "multiple of 4"),
        (SWIFTVR | {"python": "bin/python", "conda": "swiftvr"}, "not both"),
    ],
)
def test_mistakes_are_refused_in_the_study(method, fields, message):
    with pytest.raises(ValidationError, match=message):
        method(**fields)


def test_a_command_needs_the_scripts_that_it_names_but_not_what_it_writes(method, tmp_path):
    for name in ["my up.py", "net.pth", "tool", "calls.log", "made.sh", "notes", "unnamed.py"]:
        (tmp_path / name).touch()
    (tmp_path / "tool").chmod(0o755)
    line = f"python 'my up.py' --net=net.pth --log calls.log notes gone.py {{output}};./tool {'x' * 5000} >> made.sh"
    needs = method(type="command", command=line).needs()
    assert [need.path for need in needs] == [tmp_path / name for name in ["my up.py", "net.pth", "tool"]]


def test_an_adapter_is_found_from_the_studys_folder(method, tmp_path):
    own = method(type="python", restorer="code/mine.py:load", files=["net.pth"])
    assert [need.path for need in own.needs()] == [tmp_path / "code/mine.py", tmp_path / "net.pth"]
    installed = method(type="python", restorer="lab.models:load")
    assert (installed.needs(), installed.packages()) == ([], ["av", "numpy", "lab"])


def test_swiftvr_needs_its_code_but_not_its_bytecode(method, tmp_path):
    assert [need.path for need in method(**SWIFTVR).needs()] == [tmp_path / "repo/swiftvr", tmp_path / "weights"]
    (tmp_path / "repo/swiftvr/__pycache__").mkdir(parents=True)
    (tmp_path / "weights").mkdir()
    for name in ["io.py", "pipeline.py", "__pycache__/io.pyc"]:
        (tmp_path / "repo/swiftvr" / name).touch()
    names = [need.path.name for need in method(**SWIFTVR).needs()]
    assert names == ["io.py", "pipeline.py", "reae.safetensors", "prompt_embedding.safetensors", "transformer"]
