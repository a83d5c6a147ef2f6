import io

from hcclcheck.model.result import Diagnostic, Result
from hcclcheck.reports.screens import Screens
from hcclcheck.reports.terminal import Terminal


def test_many_failures_fit_on_two_screens_and_none_is_lost_in_silence():
    errors = tuple(Diagnostic("race", "error", f"fault {number}", notes=("a note",) * 9) for number in range(45))
    text = io.StringIO()
    screens = Screens(Terminal("never", text))
    for number in range(100):
        screens.write_case(Result(f"case{number}", "", "failed", None, 2, 9, errors), verbosity=0, only_first=False)
    lines = text.getvalue().splitlines()
    assert len(lines) <= 80
    assert lines[1:3] == ["error[race]: fault 0", "  = note: a note"]
    assert "  (36 more diagnostics; -v shows each in full)" in lines
    assert len(screens.shown) + screens.left_out == 100
