"""How metrics fared against viewers, with signs turned so that a positive correlation means agreement."""

from collections.abc import Sequence

from vsr_shootout.records.agreement import Agreement
from vsr_shootout.site.results import Results, negated
from vsr_shootout.site.text import Text


def viewers_note(column: str, own: Results, study: Sequence[Results], t: Text) -> str:
    """For the line beside a metric's winner. A dataset's own viewers come before those of the study's others."""
    for results in [own, *study]:
        for row in results.agreement["rows"] if results.agreement else []:
            if row["metric"] == column and (srocc := _towards_viewers(row)) is not None:
                note = t("winners.checked", srocc=f"{srocc:+.2f}", n=row["groups"])
                if row["picks_winner"] is not None:
                    note = t("winners.picks", note=note, share=f"{row['picks_winner']:.0%}")
                return note if results is own else t("winners.elsewhere", note=note, dataset=results.name)
    return t("winners.unchecked")


def _towards_viewers(row: Agreement) -> float | None:
    return negated(row["srocc"]) if row["higher_is_better"] is False else row["srocc"]
