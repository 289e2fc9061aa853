"""A bar chart, as SVG."""

from html import escape

_LEFT, _BAR, _ROW, _TOP = 250, 380, 34, 48


def bar_chart(title: str, bars: dict[str, float], ours: str) -> str:
    """Bars whose names begin with `ours` are in colour."""
    width, height = _LEFT + _BAR + 80, _TOP + _ROW * len(bars) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'role="img" font-family="sans-serif" font-size="14" fill="#1f2328">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>',
        f'<text x="16" y="28" font-weight="bold">{escape(title)}</text>',
    ]
    for row, (name, value) in enumerate(bars.items()):
        y, length = _TOP + row * _ROW, round(_BAR * value / max(bars.values()))
        colour = "#17724d" if name.startswith(ours) else "#9aa3ab"
        parts += [
            f'<text x="{_LEFT - 10}" y="{y + 17}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{_LEFT}" y="{y}" width="{length}" height="24" fill="{colour}"/>',
            f'<text x="{_LEFT + length + 8}" y="{y + 17}">{value:,.0f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
