import gzip
import io
import tarfile
import zipfile

import pytest

from checkers.language.errors import InputError
from checkers.tex import sources
from checkers.tex.document import read_document

MAIN = r"""\documentclass{article}
\usepackage{amsmath,mine}
\newtheorem{satz}{Theorem}
\begin{document}
\begin{satz}\label{main} \be \x > 0 \label{one} \ee \end{satz}
\input{parts/proofs}
\end{document}
\[ ignored \]
"""
FILES = {
    "main.tex": MAIN,
    "mine.sty": r"\def\be{\begin{equation}}\def\ee{\end{equation}}\newcommand\x{\xi}",
    "parts/proofs.tex": "\\section{Proof of Theorem \\ref{main}}\n$$ a $$\n\\begin{align*}\nb \\\\\nc\n\\end{align*}\n",
}
PLACES = [("main.tex", 5, 5), ("parts/proofs.tex", 2, 2), ("parts/proofs.tex", 3, 6)]


def places(document):
    return [(display.file, display.line, display.end_line) for display in document.displays]


@pytest.fixture
def read(tmp_path):
    def write_and_read(text=None, name="main.tex", **files):
        for path, content in ({name: text} if text else files).items():
            (tmp_path / path).parent.mkdir(exist_ok=True)
            (tmp_path / path).write_text(content, encoding="utf-8")
        return read_document(tmp_path / name)

    return write_and_read


def tar_of(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def test_displays_keep_their_places_through_inputs_and_macros(read):
    document = read(**FILES)
    assert places(document) == PLACES
    assert (document.displays[0].latex, document.displays[0].labels) == (r"\xi > 0 \label{one}", ("one",))
    assert document.sentences[-1].block.proves is document.statements[0]
    assert not document.warnings


@pytest.mark.parametrize("name", ["gather", "multline*", "eqnarray", "flalign", "displaymath", "dmath"])
def test_each_display_environment_is_found(read, name):
    assert [d.latex for d in read(rf"$x$ \begin{{{name}}} a < b \end{{{name}}} $y$$z$").displays] == ["a < b"]


def test_an_archive_reads_like_its_folder_and_writes_nothing(tmp_path):
    (tmp_path / "2401.00001").write_bytes(tar_of({**FILES, "../escape.tex": "x", "fig.pdf": "\0"}))
    with zipfile.ZipFile(tmp_path / "paper.zip", "w") as zipped:
        for name, text in FILES.items():
            zipped.writestr(f"paper/{name}", text)
    (tmp_path / "one.gz").write_bytes(gzip.compress(rb"\[ a \]"))
    assert places(read_document(tmp_path / "2401.00001")) == places(read_document(tmp_path / "paper.zip")) == PLACES
    assert len(read_document(tmp_path / "one.gz").displays) == 1
    assert len(list(tmp_path.rglob("*"))) == 3
    assert not (tmp_path.parent / "escape.tex").exists()


def test_an_archive_reaches_no_file_outside_it(tmp_path):
    (tmp_path / "near.tex").write_text(r"\[ private \]")
    (tmp_path / "paper.tgz").write_bytes(tar_of({"main.tex": r"\input{near} \input{../near}"}))
    assert not read_document(tmp_path / "paper.tgz").displays


def test_an_oversized_or_damaged_archive_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "ARCHIVE_BYTES", 50_000)
    (tmp_path / "big.tar.gz").write_bytes(tar_of({"main.tex": " " * 60_000}))
    (tmp_path / "cut.tar.gz").write_bytes(tar_of(FILES)[:60])
    with pytest.raises(InputError, match="unpacks to more than 50,000 bytes"):
        read_document(tmp_path / "big.tar.gz")
    with pytest.raises(InputError, match="Cannot read"):
        read_document(tmp_path / "cut.tar.gz")


@pytest.mark.parametrize(
    ("fault", "warning"),
    [
        (r"\input{gone}", "gone is missing"),
        (r"\input{main}", "includes itself"),
        (r"\input{notes.txt}", "not LaTeX source"),
        (r"\input{disguised}", "not LaTeX source"),
        (r"\def\x{\x a} \x", "expands to more than"),
        ("$a + \n\n", "never closed"),
        (r"\begin{equation} \frac{a}{", "never closed"),
    ],
)
def test_a_fault_costs_only_what_it_touches(read, tmp_path, fault, warning):
    (tmp_path / "notes.txt").write_text(r"\[ private \]")
    (tmp_path / "disguised.tex").symlink_to("notes.txt")
    document = read(f"\\[ first \\]\n{fault}\n\\[ last \\]")
    assert [d.latex for d in document.displays if not d.error] == ["first", "last"]
    assert [(w.line, warning in w.message) for w in document.warnings] == [(2, True)]


def test_a_macro_that_wraps_an_endless_one_still_works(read):
    displays = read(r"\def\x{\x a}\def\wrap#1{(#1)} \[ \wrap\x \] \[ \wrap b \]").displays
    assert [display.latex for display in displays] == [r"\unexpandable", "(b)"]


def test_inputs_that_multiply_meet_the_limit(read, monkeypatch):
    monkeypatch.setattr(sources, "INPUTS", 50)
    with pytest.raises(InputError, match="50 inputs"):
        read(name="f0.tex", **{f"f{i}.tex": rf"\input{{f{i + 1}}}" * 2 for i in range(9)})


def test_markdown_has_displays_results_and_no_code(read):
    text = (
        "# Title\nIt costs $5, or 10% of $20.\n```\n$$ code $$\n```\n**Lemma 1.** Let $x>0$.\n\n*Proof.*\n$$\nx_1\n$$\n"
    )
    document = read(text + "```math\ny\n```\n", "note.md")
    assert [(f.latex, f.line) for f in document.formulas] == [("x>0", 6), ("x_1", 9), ("y", 12)]
    assert document.sentences[-1].block.proves is document.statements[0]
