"""Tables as LaTeX, ready for \\input under plain pdflatex. They need only booktabs."""

import re
import unicodedata

from ece_bench.helpers.escaping import one_line
from ece_bench.report import paper
from ece_bench.report.tables.table import Entry, Table

_SYMBOLS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After \\ or a rule, LaTeX would read these as the start of an optional argument.
    **{character: f"{{{character}}}" for character in "[*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "æ": r"\ae{}",
    "ł": r"\l{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_CODE_POINT_NOTE = "U+ and a number stand for a character that pdflatex cannot set."


def code_point(character: str) -> str:
    """Return a placeholder, such as (U+6A21), for a character that a font lacks."""
    return f"(U+{ord(character):04X})"


def escape_latex(text: str) -> str:
    """Return `text` as one line of ASCII that LaTeX typesets literally."""
    escaped = "".join(map(_escape_character, unicodedata.normalize("NFC", one_line(text))))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # Prevent ligatures such as -- and ''.


def _escape_character(character: str) -> str:
    if character in _SYMBOLS or character.isascii():
        return _SYMBOLS.get(character, character)
    base, *accents = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    return code_point(character)


def to_latex(table: Table) -> str:
    """Render a table as a `table*` float with its caption and label."""
    alignment = "".join("l" if left else "r" for left in table.left_aligned())
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", *_header(table)]
    for title, rows in table.body():
        lines.append(r"\midrule")
        if title:
            lines.append(
                _line([_multicolumn(len(alignment), "l", rf"\emph{{{escape_latex(title)}}}")])
            )
        lines += [_line([_entry(entry) for entry in row]) for row in rows]
    tabular = "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])
    # LaTeX numbers tables itself.
    title = paper.move_number_to_end(table.title)
    caption = escape_latex(" ".join([f"{title}.", table.metadata_line, *table.notes]))
    if "(U+" in tabular + caption:
        caption += f" {_CODE_POINT_NOTE}"
    return rf"""% Needs \usepackage{{booktabs}}. With graphicx too, a wide table is scaled to fit.
\begin{{table*}}[tp]
\centering\footnotesize\setlength{{\tabcolsep}}{{3pt}}
\sbox0{{{tabular}}}
\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{{\resizebox{{\linewidth}}{{!}}{{\usebox0}}}}\fi\fi
\makebox[\linewidth]{{\usebox0}}
\caption{{{caption}}}
\label{{tab:{table.name}}}
\end{{table*}}
"""


def _header(table: Table) -> list[str]:
    labels = _line([escape_latex(column.label) for column in table.columns])
    if not table.has_upper_labels:
        return [labels]
    headings, rules, first = [], "", 1
    for label, width in table.upper_label_spans():
        headings.append(_multicolumn(width, "c", escape_latex(label)))
        rules += rf"\cmidrule(lr){{{first}-{first + width - 1}}}" if label else ""
        first += width
    return [_line(headings), rules, labels]


def _entry(entry: Entry) -> str:
    text = escape_latex(entry.text)
    text = text.replace("-", "$-$") if entry.is_number else text
    suffix = rf"{{\scriptsize\,{escape_latex(entry.suffix)}}}" if entry.suffix else ""
    return (rf"\textbf{{{text}}}" if entry.bold else text) + suffix


def _multicolumn(width: int, alignment: str, text: str) -> str:
    return rf"\multicolumn{{{width}}}{{{alignment}}}{{{text}}}"


def _line(entries: list[str]) -> str:
    return " & ".join(entries) + r" \\"
