"""The colours of classes, which a map of clusters shares with the pictures of its memberships."""

from __future__ import annotations

from colorsys import hls_to_rgb

MUTED: tuple[str, ...] = (
    "#88ccee",
    "#ddcc77",
    "#cc6677",
    "#117733",
    "#332288",
    "#44aa99",
    "#882255",
    "#999933",
    "#aa4499",
)
"""Paul Tol's muted scheme, which can be read with the common kinds of colour blindness."""
_GOLDEN_TURN = 0.381966


def class_colours(names: list[str]) -> dict[str, str]:
    """Beyond Tol's nine, the colours step round the wheel of hues at three levels of lightness."""
    more = (hls_to_rgb(step * _GOLDEN_TURN % 1, 0.35 + 0.2 * (step % 3), 0.6) for step in range(len(names)))
    return dict(
        zip(names, [*MUTED, *("#" + bytes(round(255 * part) for part in rgb).hex() for rgb in more)], strict=False)
    )
