"""The report as one page that needs no other file and no network."""

from base64 import b64encode
from hashlib import sha256

from checkers.report.graph import layout
from checkers.report.overview import Overview
from checkers.report.templating import asset, fill, trusted_text
from checkers.results import ProofResult


def render(result: ProofResult) -> str:
    overview = Overview(result)
    script = trusted_text("page.js") + "\n" + trusted_text("browse.js")
    page = fill(
        "page.html",
        result=result,
        overview=overview,
        graph=layout(overview),
        style=trusted_text("shared.css") + trusted_text("page.css"),
        font=b64encode(asset("math.woff2")).decode(),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return page + "\n"
