from tests.soundness.cases import CHECKED, SCALE


def pytest_terminal_summary(terminalreporter):
    if SCALE != 1:
        terminalreporter.section(f"{CHECKED.total()} random cases compared")
        for name, cases in sorted(CHECKED.items()):
            terminalreporter.write_line(f"{cases:>9}  {name}")
