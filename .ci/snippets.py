"""Run the code blocks of Markdown pages, and fail if one does not end as the page says.

    python .ci/snippets.py FILE.md ...

A README.md runs in a scratch copy of the files that git tracks beside it, any other page in an empty scratch folder.
This Python comes first on PATH, so a page that calls pip changes its environment: use a throwaway one.

    ```sh       Each line runs in a shell of its own; a backslash continues it. It must exit with 0, or with N if it
                ends in `# exits N`.
    ```python   Runs as a script. If the first line is a comment such as `# draft.py`, it is saved under that name
                for later blocks.
    ```text     Each line must be a line of the previous command's output, in the same order. `...` stands for any
                text, and the amount of white space does not matter.

Other blocks are passed over.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FENCED_BLOCK = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


class Mismatch(Exception):
    """A block did not end as its page says."""


def run_command(command: str, folder: Path) -> str:
    """Run one shell command, and return the output that it streamed."""
    print(f"$ {command}", flush=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    output = ""
    with subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env={**os.environ, "PATH": path, "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            output += line
    stated = re.search(r"# exits (\d+)$", command)
    expected = int(stated[1]) if stated else 0
    if process.returncode != expected:
        raise Mismatch(f"`{command}` exited with {process.returncode}, not {expected}")
    return output


def run_script(code: str, folder: Path) -> str:
    named = re.match(r"# (\w+\.py)\n", code)
    name = named[1] if named else "snippet.py"
    (folder / name).write_text(code, encoding="utf-8")
    return run_command(shlex.join(["python", name]), folder)


def check_shown(shown: str, output: str) -> None:
    # One iterator for all the searches, so each starts below the last match.
    printed = (" ".join(line.split()) for line in output.splitlines())
    for line in shown.splitlines():
        pieces = " ".join(line.split()).split("...")
        pattern = ".*".join(map(re.escape, pieces))
        if any(pieces) and not any(re.fullmatch(pattern, candidate) for candidate in printed):
            raise Mismatch(f"the previous command did not print this line here: {line.strip()}")


def run_page(page: Path, folder: Path, skipped: str | None) -> None:
    text = page.read_text(encoding="utf-8-sig")
    blocks = [block for block in FENCED_BLOCK.finditer(text) if block[2] in ("sh", "python", "text")]
    blocks = [block for block in blocks if not (skipped and skipped in block[3])]
    if not blocks:
        raise Mismatch(f"{page}: no block to run")
    output = ""
    for block in blocks:
        indent, language = block[1], block[2]
        body = re.sub(f"(?m)^{indent}", "", block[3])
        try:
            if language == "sh":
                for command in filter(None, map(str.strip, body.replace("\\\n", "").splitlines())):
                    output = run_command(command, folder)
            elif language == "python":
                output = run_script(body, folder)
            else:
                check_shown(body, output)
        except Mismatch as mismatch:
            line = text.count("\n", 0, block.start()) + 1
            raise Mismatch(f"{page}:{line}: {mismatch}") from None
    print(f"{page}: {len(blocks)} blocks end as the page says", flush=True)


def copy_tracked(checkout: Path, folder: Path) -> None:
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=checkout, encoding="utf-8")
    for name in filter(None, names.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(checkout / name, folder / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="+", type=Path, metavar="FILE.md")
    parser.add_argument("--skip", metavar="TEXT", help="pass over the blocks that hold this")
    arguments = parser.parse_args()
    try:
        for page in arguments.pages:
            with tempfile.TemporaryDirectory() as scratch:
                if page.name == "README.md":
                    copy_tracked(page.parent, Path(scratch))
                run_page(page, Path(scratch), arguments.skip)
    except (Mismatch, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
