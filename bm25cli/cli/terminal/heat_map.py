"""Scores by k1 and b, shaded from the lowest to the highest."""

from collections.abc import Iterator, Sequence

# Backgrounds from the 256-colour palette, dark blue to yellow, each with a text colour that reads on it.
_COLORS = ((17, 231), (18, 231), (24, 231), (30, 231), (36, 16), (71, 16), (149, 16), (226, 16))
_SHADES = " ░▒▓█"


def heat_map(
    grid: Sequence[Sequence[float]],
    k1_values: Sequence[float],
    b_values: Sequence[float],
    present: tuple[float, float],
    color: bool,
) -> Iterator[str]:
    lowest, highest = min(map(min, grid)), max(map(max, grid))

    def shaded(text: str, score: float) -> str:
        # Squaring spends more of the shades near the top, where the choice is made.
        share = ((score - lowest) / (highest - lowest)) ** 2 if highest > lowest else 0.0
        if not color:
            return _SHADES[round(share * (len(_SHADES) - 1))] * 2 + text
        background, foreground = _COLORS[round(share * (len(_COLORS) - 1))]
        return f"\x1b[48;5;{background};38;5;{foreground}m {text} \x1b[0m"

    yield ("k1 \\ b " + "".join(f"{b:^10g}" for b in b_values)).rstrip()
    for k1, row in zip(k1_values, grid, strict=True):
        cells = []
        for b, score in zip(b_values, row, strict=True):
            left, right = "[]" if (k1, b) == present else "  "
            text = f"{left}{score:.3f}{right}".rstrip() + "*" * (score == highest > lowest)
            cells.append(shaded(text.ljust(8), score))
        yield f"{k1:>6g} " + "".join(cells).rstrip()
    yield f"{'':7}[ ] now   * best"
