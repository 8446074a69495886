"""Tables as LaTeX, ready for \\input under plain pdflatex. They need only booktabs."""

import re
import unicodedata
from itertools import groupby

from ece_bench.helpers.escaping import one_line
from ece_bench.report.names import code_point
from ece_bench.report.tables.table import Entry, Table

# The command of each character that is set in math mode.
_MATH = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφϕχψωΓΔΘΛΞΠΣΦΨΩ±×↑↓→≤≥≈",
        """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
        tau upsilon varphi phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega
        pm times uparrow downarrow rightarrow leq geq approx""".split(),  # noqa: SIM905
        strict=True,
    )
)
_SYMBOLS = {
    **{character: f"$\\{command}$" for character, command in _MATH.items()},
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
    "†": r"$^\dagger$",
    "−": r"$-$",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "‘": r"\textquoteleft{}",
    "’": r"\textquoteright{}",
    "“": r"\textquotedblleft{}",
    "”": r"\textquotedblright{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "æ": r"\ae{}",
    "ł": r"\l{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
# The float that each layout puts a table in.
LAYOUTS = {"wide": "table*", "column": "table", "tabular": None}
_CODE_POINT_NOTE = "U+ and a number stand for a character that pdflatex cannot set."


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


def to_latex(table: Table, layout: str = "wide", cite: bool = False) -> str:
    """Render a table in one of LAYOUTS. With `cite`, it needs the entries of `bibtex()`."""
    tabular = _tabular(table, cite)
    caption, notes = escape_latex(table.caption), escape_latex(" ".join(table.notes))
    if "(U+" in tabular + caption + notes:
        notes += f" {_CODE_POINT_NOTE}"
    # Without natbib, fall back to LaTeX's own command.
    citep = "\\providecommand{\\citep}{\\cite}%\n" if cite else ""
    environment = LAYOUTS[layout]
    if environment is None:
        return f"% Needs \\usepackage{{booktabs}}.\n% {caption}\n% {notes}\n{citep}{tabular}%\n"
    # The bold series `b` has digits of normal width, so that decimal points align.
    return rf"""% Needs \usepackage{{booktabs}}. With graphicx too, a wide table is scaled to fit.
\begin{{{environment}}}[tp]
{citep}\centering\footnotesize\setlength{{\tabcolsep}}{{3pt}}
\sbox0{{\def\bfdefault{{b}}{tabular}}}
\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{{\resizebox{{\linewidth}}{{!}}{{\usebox0}}}}\fi\fi
\makebox[\linewidth]{{\usebox0}}\par\smallskip
\parbox{{\linewidth}}{{\scriptsize {notes}}}
\caption{{{caption}}}
\label{{tab:{table.name}}}
\end{{{environment}}}
"""


def _tabular(table: Table, cite: bool) -> str:
    """Set numbers flush right, with their suffixes in a column of their own, so that both align."""
    rows = [row for _, body in table.body() for row in body]
    split = [any(row[i].suffix for row in rows) for i in range(len(table.columns))]
    groups = _column_groups(table)

    def joined(cells: list[str], between: str = " & ", gap: str = " && ") -> str:
        """Join one cell for each column, with an empty column between groups."""
        return gap.join(between.join(cells[index] for index in group) for group in groups)

    columns = list(zip(table.columns, split, strict=True))
    alignment = [("l" if c.is_text else "r") + "@{}l" * is_split for c, is_split in columns]
    labels = [
        escape_latex(c.label)
        if c.is_text
        else _multicolumn(1 + is_split, "c", escape_latex(c.label))
        for c, is_split in columns
    ]
    lines = [rf"\begin{{tabular}}{{@{{}}{joined(alignment, '', 'c')}@{{}}}}", r"\toprule"]
    lines += _upper_header(table, groups, split) if table.has_upper_labels else []
    lines.append(rf"{joined(labels)} \\")
    width = len(split) + sum(split) + len(groups) - 1
    for title, body in table.body():
        lines.append(r"\midrule")
        if title:
            lines.append(_multicolumn(width, "@{}l", rf"\emph{{{escape_latex(title)}}}") + r" \\")
        for row in body:
            cells = [_entry(e, is_split, cite) for e, is_split in zip(row, split, strict=True)]
            lines.append(rf"{joined(cells)} \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _column_groups(table: Table) -> list[list[int]]:
    """Return the indices of each run of columns that share an upper label."""
    runs = groupby(range(len(table.columns)), lambda index: table.columns[index].upper_label)
    return [list(run) for _, run in runs]


def _upper_header(table: Table, groups: list[list[int]], split: list[bool]) -> list[str]:
    headings, rules, first = [], "", 1
    for group in groups:
        label = table.columns[group[0]].upper_label
        width = sum(1 + split[index] for index in group)
        headings.append(_multicolumn(width, "c", escape_latex(label)))
        rules += rf"\cmidrule{{{first}-{first + width - 1}}}" if label else ""
        first += width + 1
    return [" && ".join(headings) + r" \\", rules]


def _entry(entry: Entry, is_split: bool, cite: bool) -> str:
    text = escape_latex(entry.text)
    text = text.replace("-", "$-$") if entry.is_number else text
    text = rf"\textbf{{{text}}}" if entry.bold else text
    text += rf"~\citep{{{entry.source}}}" if cite and entry.source else ""
    if not is_split:
        return text
    suffix = escape_latex(entry.suffix.replace("± ", "±"))
    return rf"{text} & {{\scriptsize\,{suffix}}}" if suffix else f"{text} &"


def _multicolumn(width: int, alignment: str, text: str) -> str:
    return rf"\multicolumn{{{width}}}{{{alignment}}}{{{text}}}"
