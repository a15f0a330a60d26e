"""The table of means as Markdown and LaTeX, with the winners in bold."""

import re
from collections.abc import Callable

from vsr_shootout.site.numbers import MISSING, fixed
from vsr_shootout.site.results import Results, heading
from vsr_shootout.site.text import Text

_LATEX = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        **{bracket: f"{{{bracket}}}" for bracket in "[]*"},  # at the start of a row, `\\` would take these as its own
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        MISSING: "--",
    }
)


def markdown(results: Results, t: Text) -> str:
    head, *body = _rows(results, t, lambda text: re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text), "**{}**")
    rule = [":--", *["--:"] * len(results.columns)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *body])


def latex(results: Results, t: Text) -> str:
    rows = _rows(results, t, lambda text: text.translate(_LATEX), r"\textbf{{{}}}")
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    begin = rf"\begin{{tabular}}{{l{'r' * len(results.columns)}}}"
    lines = [r"% Needs \usepackage{booktabs}", begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _rows(results: Results, t: Text, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    def text(words: str) -> str:
        return escape(" ".join(words.split()))

    def cell(column: str, method: str) -> str:
        number = text(fixed(results.mean(column, method), results.decimals[column]))
        return bold.format(number) if method in results.summary["winners"][column] else number

    head = [text(t("common.method")), *(text(heading(column)) for column in results.columns.values())]
    return [head, *([text(method), *(cell(name, method) for name in results.columns)] for method in results.methods)]
