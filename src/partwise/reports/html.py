"""Scenes as HTML that needs no other file and runs no script."""

from collections.abc import Iterable, Iterator
from html import escape

from partwise.reports.legend import FAINT, GOLD, INK, WRONG, legend_for
from partwise.reports.scenes import Caption, Passage, Scene, TreeScene, heading, runs_right_to_left
from partwise.reports.svg import draw_tree, tint

# Every rule starts with the class, so that a notebook's own page is left alone.
_STYLE = f"""<style>
.partwise {{ background: white; color: {INK}; font: 16px/1.9 sans-serif; padding: 4px 12px }}
.partwise section {{ border-top: 1px solid #e4e7eb; padding: 8px 0; content-visibility: auto;
  contain-intrinsic-size: auto 200px }}
.partwise header, .partwise footer {{ color: {FAINT}; font-size: 13px }}
.partwise p {{ margin: 2px 0; max-width: 60em; overflow-wrap: anywhere; text-align: start }}
.partwise p[dir=rtl] {{ margin-left: auto }}
.partwise .tree {{ overflow-x: auto }}
.partwise svg {{ display: block; max-width: none }}
.partwise mark {{ color: inherit; background: none; border-radius: 4px; padding: 2px 4px;
  -webkit-box-decoration-break: clone; box-decoration-break: clone }}
.partwise .wrong {{ outline: 1.5px solid {WRONG} }}
.partwise small {{ font-size: 11px; margin-inline-start: 4px; font-weight: bold; color: #52606d }}
.partwise .gold {{ color: {GOLD} }}
</style>"""


def as_fragment(scenes: Iterable[Scene], note: str = "") -> str:
    sections = "\n".join("".join(_section(scene)) for scene in scenes)
    entries = [f'<span style="color:{c}">{text}</span>' for c, text in legend_for(sections)]
    legend = f"<footer>{' '.join(entries)}</footer>" if entries else ""
    footer = note and f"<footer>{escape(note)}</footer>"
    # The last two keep a notebook from reading $ as mathematics.
    classes = "partwise tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}">{_STYLE}{legend}\n{sections}{footer}</div>\n'


def as_page(scenes: Iterable[Scene], note: str = "") -> str:
    return (
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>partwise</title></head><body>\n{as_fragment(scenes, note)}</body></html>\n"
    )


def _section(scene: Scene) -> Iterator[str]:
    direction = "rtl" if runs_right_to_left(scene.text) else "ltr"
    whole = _marked("", scene.label) if isinstance(scene, Passage) else ""
    yield f"<section><header>{escape(heading(scene))} {whole}</header>"
    if isinstance(scene, TreeScene):
        yield f'<p dir="{direction}">{escape(scene.text)}</p>'
        yield f'<div class="tree" dir="{direction}" tabindex="0">{draw_tree(scene).svg()}</div>'
    else:
        yield f'<p dir="{direction}">'
        for at, (text, label, opens_line, is_glued) in enumerate(scene.stretches):
            gap = f'</p><p dir="{direction}">' if opens_line else " " * (not is_glued)
            yield gap * (at > 0) + _marked(text, label)
        yield "</p>"
    yield "</section>"


def _marked(text: str, label: Caption) -> str:
    if not (label.caption or label.correction):
        return escape(text)
    style = f' style="background:{tint(label)}"' * bool(label.name)
    style += ' class="wrong"' * bool(label.correction)
    caption = label.caption and f"<small><bdi>{escape(label.caption)}</bdi></small>"
    gold = label.correction and f'<small class="gold"><bdi>{escape(label.correction)}</bdi></small>'
    return f"<mark{style}>{escape(text)}{caption}{gold}</mark>"
