import io

from hcclcheck.model.result import Diagnostic, Result, SourceFix, SourceHunk
from hcclcheck.reports.screens import Screens
from hcclcheck.reports.source_text import fix_lines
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


def test_a_move_is_said_in_words_and_another_change_is_not():
    def advice(*hunks):
        text = io.StringIO()
        fix = SourceFix(tuple(SourceHunk("k.cc", *hunk) for hunk in hunks), cases=2)
        Terminal("never", text).lines(fix_lines(fix))
        return text.getvalue().splitlines()[-1].removeprefix("  = help: ").split(";")[0]

    assert advice((5, (), ("  Join();",)), (9, ("Join();",), ())) == "move line 9 before line 5"
    assert advice((2, ("a;", "b;"), ()), (7, (), ("a;", "b;"))) == "move lines 2-3 before line 7"
    assert advice((5, (), ("Fork();",)), (9, ("Join();",), ())) == "make this change"
