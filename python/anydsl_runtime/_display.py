"""HTML for notebooks."""

import html
from collections.abc import Iterable, Sequence


def cell_text(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) and abs(value) < 1e4 else _plain(value)


def _plain(value: object) -> str:
    return f"{value:.0f}" if isinstance(value, float) else str(value)


def _row(tag: str, values: Iterable[object]) -> str:
    cells = (f"<{tag}>{html.escape(cell_text(value))}</{tag}>" for value in values)
    return f"<tr>{''.join(cells)}</tr>"


def figure(svg: str, caption: str, heads: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """The command has escaped the picture's text. The classes keep `$` from starting a formula."""
    picture = svg.replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)
    body = "".join(_row("td", row) for row in rows)
    table = f"<table><thead>{_row('th', heads)}</thead><tbody>{body}</tbody></table>" * bool(body)
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"{picture}<p>{html.escape(caption)}</p>{table}</div>"
    )
