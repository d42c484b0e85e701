import gzip
import json
from pathlib import Path

import pytest

from checkers.cli.main import main
from checkers.scan import questions
from checkers.scan.findings import Outcome
from checkers.scan.run import scan_document
from checkers.tex.document import read_document

SLIP = r"\[ 4m + 5 \le m^2 . \label{slip} \]"


def lemma(statement, proof):
    return f"\\begin{{lemma}} {statement}\n\\end{{lemma}}\n\\begin{{proof}} We have\n{proof}\n\\end{{proof}}\n"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def links(text, *assumptions):
    Path("paper.tex").write_text(text, encoding="utf-8")
    scan, _ = scan_document(read_document(Path("paper.tex")), assumptions, jobs=1, timeout=120)
    return [link for display in scan.displays for link in display.links]


@pytest.fixture
def scan(capsys):
    def run(text, *options):
        Path("paper.tex").write_text(text, encoding="utf-8")
        return main(["scan", "paper.tex", "--jobs=1", "--timeout=120", *options]), *capsys.readouterr()

    return run


def test_a_suspect_has_its_hypotheses_a_witness_and_a_repair():
    [link] = links(lemma(r"Let $m \ge 4$ be an integer.", SLIP))
    assert (link.outcome, link.witness, link.repair) == (Outcome.SUSPECT, {"m": "4"}, "holds if m >= 5")
    assert ("m >= 4", "paper.tex:1") in [(given.claim, given.place) for given in link.given]


def test_a_wrong_sign_in_an_identity_is_found_without_hypotheses():
    first, second = links(r"\[ (a - b)^2 + b^2 = a^2 + 2ab + 2b^2 = (a + b)^2 + b^2 \]")
    assert (first.outcome, second.outcome) == (Outcome.SUSPECT, Outcome.HOLDS)
    assert first.repair.endswith("a^2 - 2*a*b + 2*b^2")


@pytest.mark.parametrize(
    ("statement", "proof"),
    [
        (r"Let $m \ge 4$ be large enough.", SLIP),
        (r"Let $m \ge 4$ with $m \gg 1$.", SLIP),
        (r"Let $m \ge 4$.", r"by \cite{other}" + SLIP),
        (r"Let $r \ge 0$ be the regret and $T \ge 1$.", r"\[ r \le \sqrt{T} . \]"),
        (r"Let $x > 0$.", r"\[ \max_i u_i \le x \min_i u_i . \]"),
        (r"Let $0 < p < 1$, $G \sim B(p)$.", r"\[ \Pr[G > p] = \Pr[G - p > 0] = p . \]"),
        (r"Let $x > 0$, and define $G(y) = \int_S t^y d\mu$.", r"\[ \frac{G(x + 1)}{G(x)^2} \ge x . \]"),
        (r"Let $x > 0$.", r"either \[ x \le 1 \] or \[ x^2 \ge 1 . \]"),
    ],
)
def test_a_counterexample_that_the_paper_may_exclude_is_no_suspect(statement, proof):
    assert links(lemma(statement, proof))[-1].outcome in (Outcome.UNCHECKED, Outcome.CONDITIONAL)


def test_a_missing_range_is_a_condition_until_it_is_assumed():
    text = r"Hence \[ \frac{1}{u + 1} \le \frac1u . \]"
    assert [(link.outcome, link.provided) for link in links(text)] == [(Outcome.CONDITIONAL, ("u > 0",))]
    assert links(text, "u >= 2")[0].outcome == links(text, r"$u \in (0, 1)$")[0].outcome == Outcome.HOLDS


def test_contradictory_hypotheses_prove_nothing():
    assert links(lemma("Let $x > 2$ and $x < 1$.", r"\[ x^2 + 1 \le 0 . \]"))[0].outcome == Outcome.UNCHECKED


def test_hypotheses_on_means_that_contradict_each_other_prove_nothing():
    statement = r"Let $D_i$ be a random variable with $\mathbb{E}[D_i] = 0$ and $a \le D_i$. Let $a > 0$."
    proof = r"\[ \mathbb{E}[D_{i}] + \mathbb{E}[D_{i+1}] \ge a + 1 . \]"
    assert links(lemma(statement, proof))[0].outcome == Outcome.UNCHECKED


def test_a_condition_does_not_restate_the_link():
    assert links(r"So \[ \langle g, v \rangle + a \ge a . \]")[0].outcome == Outcome.UNCHECKED


def test_a_repair_leaves_the_copied_terms_alone():
    [link] = links(lemma(r"Let $a, b > 0$.", r"\[ 3a + \sqrt{ab} \le 3a + \frac{a}{4} + \frac{b}{2} . \]"))
    assert link.repair == "holds as 3*a + sqrt(a*b) <= 3*a + a/2 + b/2"


def test_a_recurrence_is_applied_at_the_next_index():
    statement = r"Let $a_{t+1} \le a_t + b$ for all $t \ge 0$, where $b \ge 0$."
    assert links(lemma(statement, r"\[ a_{t+2} \le a_{t+1} + b . \]"))[0].outcome == Outcome.HOLDS


@pytest.mark.parametrize(("new", "old"), [("y", "x"), ("x_{t+1}", "x_t")])
def test_an_identity_is_known_through_a_definition(new, old):
    statement = f"Let $z$ be the last iterate, and set ${new} = {old} - g$."
    proof = rf"\[ \|{new} - z\|^2 = \|{old} - z\|^2 - \langle g, {old} - z \rangle + \|g\|^2 . \]"
    assert links(lemma(statement, proof))[0].outcome == Outcome.SUSPECT


def test_one_slip_does_not_hide_the_next():
    proof = r"\[ (a + 1)^2 \le a^2 + 1 . \] Also \[ a + 2 \le 2a . \]"
    assert [link.outcome for link in links(lemma("Let $a > 1$.", proof))] == [Outcome.SUSPECT] * 2


def test_a_link_says_that_it_rests_on_a_suspect():
    slip, later = links(lemma(r"Let $m \ge 4$ be an integer.", SLIP + r"So \[ 4m + 4 < m^2 - 1/2 . \]"))
    assert (slip.outcome, later.outcome, later.uses) == (Outcome.SUSPECT, Outcome.HOLDS, ["slip"])
    assert [outcome for _, outcome in later.rests_on] == [Outcome.SUSPECT]


def test_a_false_reason_does_not_carry_a_link():
    proof = r"\[ 1 + x^2 \le 1 + x, \] since $x^2 \le x$."
    assert links(lemma(r"Let $0 < x < 2$.", proof))[0].outcome == Outcome.SUSPECT


def test_a_result_of_another_lemma_is_used_only_under_its_hypotheses():
    first = r"\begin{lemma}\label{a} Let $x > 3$. Then $y \le x$. \end{lemma}"
    use = r"by Lemma \ref{a} \[ y \le x + 1 . \]"
    outcomes = [links(first + lemma(f"Let $x > {low}$.", use))[0].outcome for low in (4, 2)]
    assert outcomes[0] == Outcome.HOLDS != outcomes[1]


def test_a_definition_is_unfolded():
    text = r"Define \[ h(u, v) := u^2 - v . \] Then \[ h(a + 1, 1) = a^2 + 2a . \]"
    assert [link.outcome for link in links(text)] == [Outcome.ASSUMED, Outcome.HOLDS]


@pytest.mark.parametrize(
    ("comment", "outcome"),
    [(r"assume $m \ge 5$", Outcome.HOLDS), ("assume m > 4", Outcome.HOLDS), ("dismiss 1 see below", Outcome.UNCHECKED)],
)
def test_a_comment_settles_a_suspect(comment, outcome):
    assert links(lemma(r"Let $m \ge 4$ be an integer.", f"% proofsteps: {comment}\n{SLIP}"))[0].outcome == outcome


def test_a_comment_declares_a_symbol_or_names_a_premise():
    ambiguous = r"So \[ c(a) + c(b) = c(a + b) . \]"
    assert links(ambiguous)[0].outcome != Outcome.HOLDS
    assert links("% proofsteps: declare $c$ number\n" + ambiguous)[0].outcome == Outcome.HOLDS
    far = lemma("", r"\[ y \le 3 . \label{far} \]")
    assert links(far + lemma("", r"\[ y^3 \le 27 \]"))[1].outcome != Outcome.HOLDS
    assert links(far + lemma("", "% proofsteps: use far\n\\[ y^3 \\le 27 \\]"))[1].uses == ["far"]


def test_the_terminal_names_the_place_and_the_status_tells_of_a_suspect(scan):
    status, out, err = scan(lemma(r"Let $m \ge 4$ be an integer.", "% proofsteps: asume $m > 9$\n" + SLIP))
    assert (status, out.splitlines()[0].split(": ")[:2]) == (1, ["paper.tex:5", "suspect"])
    assert err.startswith("paper.tex:4: warning:")
    assert "Did you mean 'assume'?" in err


def test_bad_input_has_status_2(scan, capsys):
    assert scan(SLIP, "--assume", "m >")[0] == 2
    Path("paper.pdf").write_bytes(b"%PDF")
    assert [main(["scan", name]) for name in ("gone.tex", "paper.pdf", ".")] == [2, 2, 2]


def test_a_second_scan_searches_for_nothing_and_says_the_same(scan, monkeypatch):
    text = lemma(r"Let $x > 0$.", r"\[ r \le x \le x + x^2 \le x^2 + 1 . \]")
    first = scan(text, "--json")
    examine = questions.examine
    monkeypatch.setattr(questions, "examine", lambda step, job, known: job.stored and examine(step, job, known))
    assert scan(text, "--json") == first


def test_a_forged_store_proves_nothing(scan):
    text = lemma(r"Let $m \ge 4$ be an integer.", SLIP)
    scan(text)
    store = Path("reports/scan-paper/answers.json.gz")
    data = json.loads(gzip.decompress(store.read_bytes()))
    data["answers"] = {key: ["discharged", True, {}, []] for key in data["answers"]}
    store.write_bytes(gzip.compress(json.dumps(data).encode()))
    assert json.loads(scan(text, "--json")[1])["totals"]["holds"] == 0


def test_check_fails_when_a_link_no_longer_holds_and_writes_nothing(scan):
    proof = r"\[ \frac{1}{u + 1} \le \frac1u . \]"
    scan(lemma("Let $u > 0$.", proof))
    before = Path("reports/scan-paper/scan.json").read_text()
    assert scan("\n" + lemma("Let $u > 0$.", proof), "--check")[0] == 0
    status, out, _ = scan(lemma("", proof), "--check")
    assert (status, "was 'holds', and is now 'conditional'" in out) == (1, True)
    assert Path("reports/scan-paper/scan.json").read_text() == before


def test_a_documents_text_stays_text(scan):
    attack = "<script>alert(1)</script>"
    text = rf"\title{{{attack}}} \section{{{attack}}} {attack} \[ 1 < 2 \text{{{attack}}} \label{{{attack}}} \]"
    out = scan(text + f"\\[ \\frac{{ {attack} \x1b[31m = 1 \\]", "--all")[1]
    page = Path("reports/scan-paper/scan.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert 'class="mark holds"' in page
    assert "\x1b" not in out


def test_a_proof_started_from_a_paper_passes_where_the_paper_holds(capsys):
    proof = r"\[ y \le 2x \le x^2 + 1 . \label{chain} \]"
    Path("paper.tex").write_text(lemma(r"Let $x > 0$ and $y \le x$.", proof), encoding="utf-8")
    assert main(["new", "draft.py", "--from", "paper.tex"]) == 0
    assert "'2*x <= x^2 + 1'" in Path("draft.py").read_text()
    assert main(["run_all", "draft.py", "--jobs=1", "--timeout=120"]) == 0


def test_a_witness_meets_a_hypothesis_on_a_mean():
    statement = r"Let $Z$ be a random variable with $\mathbb{E}[Z] = 0$."
    proof = r"\[ \mathbb{E}[(1 - Z)^2] = 1 - 2\mathbb{E}[Z] + \mathbb{E}[Z^2] = 1 + \mathbb{E}[Z^2] . \]"
    assert [link.outcome for link in links(lemma(statement, proof))] == [Outcome.HOLDS] * 2


def test_an_inductive_hypothesis_does_not_prove_its_own_next_case():
    step = r"\[ u_{k+1} \le \frac{1}{k+2} . \]"
    hypothesis = r"Suppose that $u_k \le \frac{1}{k+1}$."
    assert links(lemma(r"Let $k \ge 0$.", f"nothing yet. {hypothesis} Then {step}"))[0].outcome == Outcome.UNCHECKED
    assert links(lemma(rf"Let $k \ge 0$. {hypothesis}", step))[0].outcome == Outcome.HOLDS


def test_a_comment_in_the_preamble_holds_throughout():
    text = "% proofsteps: assume $u > 0$\n\\begin{document}" + lemma("", r"\[ u + 1/u \ge 2 . \]")
    assert links(text)[0].outcome == Outcome.HOLDS


@pytest.mark.parametrize(("words", "outcome"), [("the last iterate", "suspect"), ("orthogonal to it", "unchecked")])
def test_words_about_vectors_matter_to_an_identity_only_if_they_could_make_it_true(words, outcome):
    proof = r"\[ \|u - v\|^2 = \|u\|^2 + 2\langle u, v \rangle + \|v\|^2 . \]"
    assert links(lemma(f"Let $u$ be a vector, and let $v$ be {words}.", proof))[0].outcome == outcome


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (r"\sum_{t=1}^T (h_t(x_t) - h_{t+1}(x_{t+1})) = h_1(x_1) - h_{T+1}(x_{T+1})", ("h_1(x_1)", "h_1(x_2)")),
        (
            r"\sum_{i \in A} \sum_{j \in B} c_{i,j} = \sum_{j \in B} \sum_{i \in A} c_{i,j}",
            ("A} c_{i,j}", "A} c_{j,i}"),
        ),
        (r"\sum_{j \in A} c_j = \sum_{k \in A} c_k", (r"k \in A", r"k \in B")),
        (r"\sum_i c_i = \sum_i (c_i + 1) - \sum_i 1", (r"\sum_i 1", r"\sum_j 1")),
        (r"\sum_{k : c_k > 1} c_k \le \sum_{k : c_k > 1} c_k^2", ("> 1", "> 0")),
        (r"\max_{h \in H} (a_h + 1) = \max_{h \in H} a_h + 1", ("max_{h \\in H} a_h", "min_{h \\in H} a_h")),
        (r"\sum_{t=1}^T \|x_t\|_1 \ge 0", (r"\|x_t\|_1", r"(\|x_t\|_1 - \|x_{t+1}\|_1)")),
        (r"\Pr[\exists i \in [n] : X_i > 1] \le \sum_{i=1}^n \Pr[X_i > 1]", (r"\sum_{i=1}", r"\sum_{i=2}")),
        (r"\Pr[X > 1, k \notin S] \le \Pr[k \notin S]", (r"\Pr[k", r"\Pr[j")),
        (r"\Pr[A^c \cap B] \le 1 - \Pr[A]", (r"\cap", r"\cup")),
        (r"\mathbb{E}\|x + y\|^2 \le 2\mathbb{E}\|x\|^2 + 2\mathbb{E}\|y\|^2", (r"2\mathbb{E}\|x", r"\mathbb{E}\|x")),
        (r"\mathbb{E}[\mathbb{E}[X \mid Y]] = \mathbb{E}[X]", (r"\mathbb{E}[X \mid Y]", r"\mathbb{E}_Q[X]")),
    ],
)
def test_laws_of_sums_and_means_apply_to_opaque_terms(true, false):
    first, second = (
        links(lemma(r"Let $T \ge 1$ and $h_t : U \to V$.", rf"\[ {text} . \]"))[0]
        for text in (true, true.replace(*false))
    )
    assert first.outcome == Outcome.HOLDS != second.outcome


def test_an_inner_sum_over_a_primed_index_still_depends_on_the_outer_one():
    inner = r"\sum_{k' \ne k} c_{k'}"
    assert links(rf"So \[ \sum_{{k=1}}^n {inner} = n {inner} . \]")[0].outcome != Outcome.HOLDS


def test_a_fact_about_one_term_bounds_a_sum_of_opaque_terms():
    proof = r"\[ \sum_{t=1}^T h_t(x_{t+1}) \le 2T . \]"
    statement = r"Let $T \ge 1$, and suppose that $h_t(x_{t+1}) \le 2$ for all $t$."
    assert links(lemma(statement, proof))[0].outcome == Outcome.HOLDS


def test_a_mean_is_taken_of_an_earlier_formula():
    earlier = r"\[ \|v_{k+1}\|^2 \le \|v_k\|^2 - h(v_k, z_k) . \]"
    mean = r"So \[ \mathbb{E}_z\|v_{k+1}\|^2 \le \|v_k\|^2 - \mathbb{E}_z[h(v_k, z_k)] . \]"
    assert links(lemma("", earlier + mean))[1].outcome == Outcome.HOLDS
    assert links(lemma("", earlier + mean.replace(r"\mathbb{E}_z[h", r"\mathbb{E}_y[h")))[1].outcome != Outcome.HOLDS


def test_a_term_is_not_constant_because_another_of_its_sequence_is():
    assert (
        links(r"So \[ a_k + \mathbb{E}[a_{k+1} X] = a_k + \mathbb{E}[a_{k+1}] \mathbb{E}[X] . \]")[0].outcome != "holds"
    )
