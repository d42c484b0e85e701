import pytest

from checkers.tex.macros import expand_text
from checkers.tex.tokens import TexError, source, tokenize


@pytest.mark.parametrize(
    ("preamble", "latex", "expanded"),
    [
        (r"\newcommand{\half}[1]{\frac{#1}{2}}", r"\half x + \half{\half y}", r"\frac{x}{2} + \frac{\frac{y}{2}}{2}"),
        (r"\newcommand*\n[2][2]{\|#2\|_#1}", r"\n{x} \n[1]{y}", r"\|x\|_2 \|y\|_1"),
        (r"\def\pair(#1,#2){#2-#1}", r"\pair(a,{b,c})", "{b,c}-a"),
        (r"\let\old\phi \def\phi{\old_0}", r"\phi", r"\phi_0"),
        (r"\def\a{x}\let\b=\a\def\a{y}", r"\a\b", "yx"),
        (r"\def\a{x}\providecommand{\a}{y}", r"\a", "x"),
        (r"\DeclareMathOperator*{\amin}{arg\,min}", r"\amin_x", r"\operatorname*{arg\,min}_x"),
        (r"\DeclarePairedDelimiter\fl\lfloor\rfloor", r"\fl*{x}", r"\left\lfloor x\right\rfloor"),
        (r"\DeclarePairedDelimiterX\ip[2]\langle\rangle{#1,#2}", r"\ip[\big]ab", r"\left\langle a,b\right\rangle"),
        (r"\NewDocumentCommand\p{s O{n} m}{\IfBooleanTF{#1}{#3}{#3_#2}}", r"\p{a}\p[k]{b}\p*{c}", "a_nb_kc"),
        (r"\newif\iflong\longtrue\iflong\def\c{2}\else\def\c{3}\fi", r"\c\iffalse 1\fi", "2"),
        (r"\def\mk#1{\expandafter\def\csname c#1\endcsname{\mathcal{#1}}}\mk F", r"\cF", r"\mathcal{F}"),
        (r"\def\e{\ensuremath{\eta}}", r"\e x", r"\eta x"),
        (r"\def\m#1{\ifthenelse{\equal{#1}{}}{a}{a_#1}}", r"\m{}+\m{k}", "a+a_k"),
        (r"\def\m#1{\ifx&#1&a\else(#1)\fi}", r"\m{}+\m{k}", "a+(k)"),
        (r"\def\m#1{\if\relax\detokenize{#1}\relax a\else(#1)\fi}", r"\m{}+\m{k}", "a+(k)"),
        (r"\def\up#1#2{\raisebox{1pt}{#1#2}}\def\T{^\mathpalette\up\top}", r"u\T", r"u^{\top}"),
        (r"\def\numbered{\addtocounter{equation}{1}}", r"\resizebox{5cm}{!}{a}\numbered", "{a}"),
        ("", "a % \\gone\n+ 5\\%", r"a + 5\%"),
    ],
)
def test_a_macro_expands(preamble, latex, expanded):
    assert source(expand_text(latex, preamble)) == expanded


@pytest.mark.parametrize("preamble", [r"\def\x{\x}", r"\def\x{a\x\x}", r"\def\y#1{\y{#1#1}}\def\x{\y a}"])
def test_a_macro_without_end_meets_the_limit(preamble):
    with pytest.raises(TexError, match=r"more than 100,000 tokens|closing"):
        expand_text(r"1 + \x", preamble)


def test_tokens_know_their_lines_whatever_the_line_ends():
    text = "\ufeffa %x\r\n\\begin{verbatim}\r\n$\r\n\\end{verbatim}b\r\n\r\nc"
    assert [(t.text, t.line) for t in tokenize(text) if t.text.isalpha()] == [("a", 1), ("b", 4), ("c", 6)]
