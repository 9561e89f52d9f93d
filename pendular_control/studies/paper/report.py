"""The report of `pendular reproduce`, as one self-contained page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pendular_control import __version__
from pendular_control.studies import html
from pendular_control.studies.paper.findings import AGREES, DIFFERS, OURS, UNKNOWN, Findings

_TONES: dict[str, Literal["good", "bad", "neutral"]] = {
    AGREES: "good",
    DIFFERS: "bad",
    UNKNOWN: "neutral",
    OURS: "neutral",
}
_HEADER = ("Part", "Claim", "Unit", "Paper", "Closed form", "Measured", "Tolerance", "Verdict")


def number(value: float | None) -> str:
    """Five significant digits, or a dash for a value that does not exist."""
    return "–" if value is None else f"{value:.5g}"


def tally(results: Mapping[str, Findings]) -> str:
    """How many claims got each verdict."""
    counts = Counter(claim.verdict for found in results.values() for claim in found.claims)
    return "; ".join(f"{verdict}: {counts[verdict]}" for verdict in _TONES)


def render(results: Mapping[str, Findings], titles: Mapping[str, str], folder: Path) -> str:
    """The page, with the figures that are saved in `folder` embedded."""
    claims = [
        (
            part,
            claim.text,
            claim.unit,
            # A true minus sign, because a browser breaks lines at a hyphen.
            *(
                number(v).replace("-", "−")
                for v in (claim.paper, claim.closed_form, claim.measured)
            ),
            f"{claim.tolerance:.2g}" if claim.tolerance else "–",
            html.badge(claim.verdict, _TONES[claim.verdict]),
        )
        for part, found in results.items()
        for claim in found.claims
    ]
    blocks = [
        html.paragraph(
            "L. Lyu and Z. Liu, On the Emergence of Pendular Structure in Multi-Contact Locomotion "
            f"(arXiv:2605.05707), checked with pendular_control {__version__}. The paper's values "
            "come from its abstract, captions, Table I and equation 10; we did not have its body. "
            "Where its inputs are unknown we chose our own, stated below. Every measurement is "
            "numerical or simulated; none is from a real robot."
        )
    ]
    if missing := [part for part in titles if part not in results]:
        blocks.append(html.paragraph(f"Not in this run: {', '.join(missing)}."))
    if claims:
        blocks += [
            html.heading("Claims"),
            html.paragraph(
                f"Verdicts are computed ({tally(results)}). A claim agrees only if the paper "
                "prints a value and all values are within the tolerance of each other. Where it "
                "prints none, the row only checks our own closed form. If the paper's value rests "
                "on unknown inputs it is left out of the comparison, but our two must still match."
            ),
            html.table(_HEADER, claims),
        ]
    for part, found in results.items():
        blocks.append(html.heading(titles[part]))
        blocks += [html.paragraph(text) for text in (*found.text, found.skipped) if text]
        for plate in found.plates:
            blocks.append(html.image((folder / f"{plate.name}.png").read_bytes(), plate.caption))
        if found.table:
            blocks.append(html.table(list(found.table[0]), (list(r.values()) for r in found.table)))
        if found.data:
            blocks.append(html.paragraph(f"Data: {', '.join(f'{n}.csv' for n in found.data)}."))
    return html.page("Pendular structure in multi-contact locomotion: a reproduction", blocks)
