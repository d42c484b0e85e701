"""What LaTeX's commands stand for. Each table maps the many spellings of a thing to one."""

import unicodedata


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _spelt(**spellings: str) -> dict[str, str]:
    return {command: meaning for meaning, names in spellings.items() for command in _commands(names)}


_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
LETTERS = _commands(f"{_GREEK} ell hbar varepsilon vartheta varphi varrho varsigma varkappa varpi varDelta varGamma")
FONTS = _spelt(
    bf="mathbf boldsymbol bm pmb mathbold textbf",
    cal="mathcal",
    scr="mathscr",
    bb="mathbb mathbbm mathds Bbb",
    frak="mathfrak",
    rm="mathrm mathit mathnormal textrm textit textup textnormal textsc text mbox hbox emph",
    sf="mathsf textsf",
    tt="mathtt texttt",
    op="operatorname",
)
FONT_SWITCHES = _spelt(bf="bf", cal="cal", rm="rm it", sf="sf", tt="tt")
TEXTS = frozenset(c for c in FONTS if c.startswith("\\text")) | _commands("mbox hbox emph")
ACCENTS = _spelt(
    hat="hat widehat",
    bar="bar overline widebar",
    tilde="tilde widetilde",
    check="check widecheck",
    under="underline underbar",
    vec="vec overrightarrow",
    dot="dot",
    ddot="ddot",
    breve="breve",
    ring="mathring",
)
# Superscripts that are part of a name.
MARKS = {"*": "star", "\\star": "star", "\\dagger": "dagger", "\\circ": "circ", "+": "plus", "-": "minus"}
MARKS |= {"\\sharp": "sharp", "\\flat": "flat", "\\perp": "perp", "\\infty": "infty"}

FUNCTIONS = {name: name for name in _words("exp log sin cos tan sinh cosh tanh min max sqrt erf erfc")}
FUNCTIONS |= {"ln": "ln", "lg": "log2", "arctan": "atan", "arcsin": "asin", "arccos": "acos", "artanh": "atanh"}
RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin", "coth": "tanh"}
OPERATOR_NAMES = _commands("Pr det dim deg gcd arg ker hom Re Im")
OPERATOR_WORDS = _words("det dim deg gcd ker Re Im tr Tr trace sgn sign diag rank Cov")
BINDERS = _commands("sum prod int iint iiint oint sup inf lim limsup liminf")
BINDER_WORDS = _words("argmin argmax arg esssup essinf sup inf lim limsup liminf")
FRACTIONS = _commands("frac dfrac tfrac cfrac sfrac nicefrac")
BINOMIALS = _commands("binom dbinom tbinom")

ORDERS = {"<": "<", ">": ">", "\\le": "<=", "\\ge": ">=", "=": "==", "\\ne": "!=", ":=": "==", "=:": "=="}
RELATIONS = frozenset(ORDERS) | _commands(
    "in notin ni approx sim simeq cong equiv propto asymp lesssim gtrsim lessapprox gtrapprox ll gg prec succ preceq "
    "succeq preccurlyeq succcurlyeq subset subseteq subsetneq supset supseteq to mapsto gets nleq ngeq nmid not"
)
CONNECTIVES = {"\\implies": "implies", "\\iff": "iff", "\\forall": "for all", "\\exists": "exists"}
CONNECTIVES |= {"\\impliedby": "since", "\\therefore": "so", "\\because": "since", "\\land": "and", "\\lor": "or"}
SIGNS = frozenset("+-")
NOT_QUANTITIES = _commands("infty emptyset varnothing dots top bot nabla partial star dagger bullet quad unexpandable")
OPERATIONS = SIGNS | {"/"} | _commands("cdot pm mp cup cap setminus circ otimes oplus wedge vee")

SYNONYMS = {
    **{command: "\\" + meaning for command, meaning in _spelt(
        le="leq leqslant leqq", ge="geq geqslant geqq", ne="neq", cdot="times cdotp", gets="leftarrow",
        dots="ldots cdots dotsc dotsb dotsm dotso hdots vdots", to="rightarrow longrightarrow",
        implies="Rightarrow Longrightarrow", iff="Leftrightarrow Longleftrightarrow", quad="qquad hfill",
        impliedby="Leftarrow Longleftarrow", top="intercal", dagger="dag", Omega="varOmega", Theta="varTheta",
        Phi="varPhi", Psi="varPsi", Lambda="varLambda", Sigma="varSigma", Pi="varPi", Xi="varXi",
    ).items()},
    **dict.fromkeys(_commands("coloneqq coloneq triangleq defeq doteq eqdef"), ":="),
    **dict.fromkeys(_commands("eqqcolon eqcolon"), "=:"),
    **dict.fromkeys(_commands("colon vcentcolon"), ":"),
    **dict.fromkeys(_commands("cr newline"), "\\\\"),
    "\\lt": "<", "\\gt": ">", "\\ast": "*", "\\div": "/", "\\slash": "/", "\\vert": "|", "\\Vert": "\\|",
    "\\lbrace": "\\{", "\\rbrace": "\\}", "\\lbrack": "[", "\\rbrack": "]", "\\lparen": "(", "\\rparen": ")",
    "≤": "\\le", "⩽": "\\le", "≥": "\\ge", "⩾": "\\ge", "≠": "\\ne", "−": "-", "–": "-", "·": "\\cdot", "⋅": "\\cdot",
    "×": "\\cdot", "∞": "\\infty", "∈": "\\in", "∑": "\\sum", "′": "'", "’": "'", "ℓ": "\\ell", "≔": ":=",
    "ϵ": "\\epsilon", "ϕ": "\\phi", "µ": "\\mu", "…": "\\dots", "‖": "\\|",
    **{
        unicodedata.lookup(f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name.replace('mbda', 'mda')}"):
        "\\" + name for name in _GREEK.split()
    },
}  # fmt: skip
DIGRAPHS = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): "\\le", (">", "="): "\\ge", ("=", "="): "="}
DIGRAPHS |= {("\\not", "="): "\\ne", ("<", "<"): "\\ll", (">", ">"): "\\gg", ("\\not", "\\in"): "\\notin"}

OPENING = {"(": ")]", "[": "])", "\\{": "\\}", "\\lfloor": "\\rfloor", "\\lceil": "\\rceil", "\\langle": "\\rangle"}
CLOSING = frozenset({")", "]", "\\}", "\\rfloor", "\\rceil", "\\rangle"})
BARS = frozenset({"|", "\\|"})
SIDED_BARS = {"\\lvert": ("|", "l"), "\\rvert": ("|", "r"), "\\lVert": ("\\|", "l"), "\\rVert": ("\\|", "r")}
# The side of the delimiter that follows: left, right, middle or unsaid.
SIZES = {f"\\{size}{side}": side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")}
SIZES |= {"\\left": "l", "\\mleft": "l", "\\right": "r", "\\mright": "r", "\\middle": "m"}

SPACES = _commands(", ; : > enspace thinspace medspace thickspace space") | {"\\ ", "\\\n", "~"}
INVISIBLE = _commands(
    "! / [ ] ( ) displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag qedhere qed "
    "xspace relax allowbreak nobreak displaybreak protect mathstrut strut negthinspace negmedspace small footnotesize "
    "scriptsize tiny normalsize large Large hline centering noindent unskip ignorespaces allowdisplaybreaks"
) | {"$"}
# Commands whose one argument is not part of the formula, and those that only dress their argument.
DROPPED = _commands("label color phantom hphantom vphantom vspace index noalign")
NOTES = _commands("tag footnote eqref ref cref Cref autoref cite")
WRAPPERS = _commands(
    "ensuremath boxed smash mathclap mathllap mathrlap lefteqn mathrel mathbin mathord mathopen mathclose mathinner "
    "shoveleft shoveright substack cancel"
)
DISPLAYS = _words(
    "equation align aligned alignat alignedat flalign gather gathered multline multlined split eqnarray displaymath "
    "math dmath subequations IEEEeqnarray"
)
WITH_COLUMNS = _words("alignat alignedat array subarray IEEEeqnarray")
CASES = frozenset({"cases", "dcases"})

CONDITION_WORDS = _words("for if when whenever provided assuming unless given on")
PROSE_WORDS = CONDITION_WORDS | _words(
    "and or where with since by as because so then hence thus therefore otherwise else iff implies while but is in "
    "such that all any each every some gives yields we at"
)
