"""Turns Markdown with `$` mathematics into LaTeX, line for line."""

import re

_STATEMENTS = "theorem|lemma|proposition|corollary|claim|fact|definition|assumption|remark|example|proof"
_PIECE = re.compile(
    rf"""^[ ]*(?P<fence>```+|~~~+)[ ]*(?P<language>\w*)[^\n]*(?P<code>(?s:.*?))(?:^[ ]*(?P=fence)|\Z)
      | \$`(?P<quoted>[^`\n]+)`\$
      | `[^`\n]*`
      | <!--[ ]*(?P<directive>proofsteps:[^\n]*?)-->
      | <!--(?s:.*?)(?:-->|\Z)
      | \$\$\s*(?P<whole>\\begin\{{(?:align|equation|gather|multline|eqnarray)\*?\}}[^$]*)\$\$
      | (?P<math>\$\$(?s:.+?)\$\$ | \$(?![\s$])(?:[^$\n\\]|\\.|\n(?!\n))+(?<!\s)\$(?!\d)
        | \\begin\{{(?P<name>\w+\*?)\}}(?s:.*?)\\end\{{(?P=name)\}} | \\(?:eq)?ref\{{[^{{}}\n]*\}} | \\[\[\]()$])
      | ^(?:>[ ]*)?(?:\#+[ ]+[*_]*|[*_]+)(?P<statement>(?i:{_STATEMENTS}))\b[^*_\n$]*[*_]*
      | ^(?P<level>\#+)[ ]+(?P<heading>[^\n]*)
      | (?P<end>∎|□)
      | (?P<item>^[ ]*(?:[-*+]|\d+\.)[ ])
      | [%$\\{{}}*_] | ^>""",
    re.VERBOSE | re.MULTILINE,
)
_QUOTE_MARK = re.compile(r"(?m)^>")


def as_latex(markdown: str) -> str:
    """A paragraph that starts with "**Lemma**" or "*Proof.*" opens that environment, until the next or a heading."""
    opened = ""

    def switch(name: str) -> str:
        nonlocal opened
        closing, opened = rf"\end{{{opened}}}" if opened else "", name
        return closing + (rf"\begin{{{name}}}" if name else "")

    def convert(match: re.Match[str]) -> str:
        lines = "\n" * match.group().count("\n")
        if match["language"] == "math":
            return f"$${match['code']}$$"
        if match["quoted"]:
            return f"${match['quoted']}$"
        if match["directive"]:
            return rf"\proofsteps {match['directive'].partition(':')[2]}\endproofsteps "
        if match["whole"]:
            return "\n" * (len(lines) - match["whole"].count("\n")) + match["whole"]
        if match["math"]:
            is_quoted = markdown.startswith(">", markdown.rfind("\n", 0, match.start()) + 1)
            return _QUOTE_MARK.sub("", match["math"]) if is_quoted else match["math"]
        if match["statement"] or match["end"]:
            return switch((match["statement"] or "").lower())
        if match["level"]:
            return switch("") + rf"\{'sub' * (len(match['level']) > 2)}section{{{as_latex(match['heading'])}}}"
        if match["item"]:
            return r"\item "
        return "\\" + match.group() if match.group() in ("%", "$", "{", "}") else lines

    return _PIECE.sub(convert, markdown) + switch("")
