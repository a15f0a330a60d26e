import io

from rich.console import Console

from support.scored_dataset import by_clip, metric, scored_dataset, summarised
from vsr_shootout.terminal import summary_table


def shown(summary):
    file = io.StringIO()
    Console(file=file, width=80, color_system=None).print(summary_table(summary))
    return file.getvalue()


def test_fourteen_columns_fit_eighty_characters_with_every_number_whole(tmp_path):
    names = [f"metric_number_{index}" for index in range(14)]
    methods = {"swiftvr_optimised": 0.25, "a_method_whose_name_goes_on_and_on_and_on": 0.5}
    values = {name: {m: by_clip([20 + i + step]) for m, step in methods.items()} for i, name in enumerate(names)}
    text = shown(summarised(scored_dataset(tmp_path, values), list(map(metric, names))))
    assert max(map(len, text.splitlines())) <= 80
    for index, name in enumerate(names):
        assert f"{name} ↑" in text
        assert f" {20 + index}.25" in text
        assert f"*{20 + index}.50" in text


def test_names_are_neither_markup_nor_escape_codes(tmp_path):
    values = {"psnr": {"[/bold]:smile:": by_clip([1.0] * 6), "\x1b[2Jb": by_clip([9.0] * 6)}}
    dataset = scored_dataset(tmp_path, values, left_out=["[red]x"])
    text = shown(summarised(dataset, [metric("psnr")], {"metric": "psnr", "margin": 1}))
    assert "[/bold]:smile: is worse than \\x1b[2Jb" in text
    assert "\x1b" not in text
    assert text.index("Left out for every method: [red]x") < text.index("psnr")


def test_a_column_without_values_and_a_dataset_without_clips(tmp_path):
    values = {"niqe": {"a": {"x": None}, "b": {"x": 1.0}}}
    assert "Left out in niqe: x." in shown(summarised(scored_dataset(tmp_path, values), [metric("niqe")]))
    assert "0 clips" in shown(summarised(scored_dataset(tmp_path, values, left_out=["x"]), [metric("niqe")]))
