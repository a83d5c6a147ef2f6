"""Finds the dumps of HCCL's algorithm analyzer in googletest output. `analyzer_dump` parses them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from hcclcheck.base.phrases import plural
from hcclcheck.documents.noise import without_terminal_codes
from hcclcheck.documents.searching import contains, places
from hcclcheck.documents.source import Source
from hcclcheck.model.trace import Case
from hcclcheck.model.vocabulary import PARAMETERS_MARK
from hcclcheck.readers.analyzer_dump import Dump, parse_dump
from hcclcheck.readers.analyzer_outcome import ERROR_MARK, Ending, Outcome
from hcclcheck.readers.lost import lost_case, lost_rest

_ANNOUNCEMENT = re.compile(r"\[==========\] Running ([0-9]{1,9}) tests? from")
_TEST_MARK = re.compile(
    r"\[ (?:(?P<start>RUN     )|(?P<failed> FAILED )|(?P<ok>      OK)| SKIPPED) \][ \t]*(?P<name>\S*)"
)
_PARAMETERS = re.compile(rf"{PARAMETERS_MARK}(.*)")
_RANK_HEADING = re.compile(r"rank(?:Id is ?:| id is) ?(\d{1,20})[ \t]*\n")
# A needle, the pattern to try where it stands, and how far before the needle that can start.
_SEARCHES = (
    *((f"[{word}]", _TEST_MARK, (0,)) for word in (" RUN      ", "       OK ", "  FAILED  ", "  SKIPPED ")),
    ("[==========]", _ANNOUNCEMENT, (0,)),
    (PARAMETERS_MARK, _PARAMETERS, (0,)),
    ("d is", _RANK_HEADING, (5, 6)),
)
_HCOMM_HEADING = "rank id is"
_RULE_OR_HEADING = re.compile(rf"={{40,}}|\[ RUN      \]|{_HCOMM_HEADING}")
_DUMP_TEXT = re.compile(r"(?:rankIdx:\d|\[rankId:\d+, queueId:\d+, index:\d+\] \w|threadIdx :|rankId is|id is \d).*")
_FAILED = "this test failed before it printed any task; see its own output, after this line"
_DIED = "this test has no tasks and no closing line; it died, or the log is cut off"


def read(source: Source) -> Iterator[Case]:
    splitter = _Splitter(source)
    for line, block in source.blocks():
        yield from splitter.feed(line, without_terminal_codes(block))
    yield from splitter.finish()


@dataclass
class _Run:
    """One run of a test program."""

    line: int = 0
    announced: int = 0
    started: int = 0


@dataclass
class _Test:
    """A test, or the stretch of a log between tests, which has no name."""

    name: str | None = None
    line: int = 0
    outcome: Outcome = field(default_factory=Outcome)
    # Its cases are held back until it is known how it ended.
    cases: list[Case] = field(default_factory=list)


@dataclass
class _Tally:
    """The dumps so far under one name."""

    count: int = 0
    fingerprints: set[int] = field(default_factory=set)


class _Splitter:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._test = _Test()
        self._run = _Run()
        self._broken_runs = 0
        self._dump: Dump | None = None
        self._ranks: set[int] = set()
        # By the name of the test. Dumps outside all tests are under None.
        self._tallies: dict[str | None, _Tally] = {}
        self._failed_tests: set[str] = set()
        # The words of a timestamp or job name before each line, once the log has shown them.
        self._prefix_words: int | None = None

    def feed(self, line: int, block: str) -> Iterator[Case]:
        done, marks = 0, _marks(block)
        if self._prefix_words is None or any(mark[0].startswith(_HCOMM_HEADING) for mark in marks):
            cleaned = self._without_false_headings(block)
            if cleaned != block:
                block, marks = cleaned, _marks(cleaned)
        for mark in marks:
            is_heading = mark.re is _RANK_HEADING
            rank = int(mark[1]) if is_heading else -1
            if is_heading and self._dump is not None and rank and rank not in self._ranks:
                self._ranks.add(rank)
                continue
            start = max(done, block.rfind("\n", 0, mark.start()) + 1) if is_heading else mark.start()
            self._keep(line, block[done:start])
            line += block.count("\n", done, start)
            done = start
            if is_heading:
                yield from self._start_dump(rank, line)
            else:
                yield from self._take(mark, line)
        self._keep(line, block[done:])

    def finish(self) -> Iterator[Case]:
        yield from self._end_test(Ending.DIED, at_end=True)
        yield from self._end_run()

    def _take(self, mark: re.Match[str], line: int) -> Iterator[Case]:
        if mark.re is _PARAMETERS:
            if self._test.name is None and self._dump is not None:
                yield from self._end_test(Ending.DIED)
            self._test.outcome.parameters += mark[1].rstrip()
        elif mark.re is _ANNOUNCEMENT:
            yield from self._end_test(Ending.DIED)
            yield from self._end_run()
            self._run = _Run(line, announced=int(mark[1]))
        elif mark["start"]:
            yield from self._end_test(Ending.DIED)
            self._test = _Test(mark["name"], line)
            self._run.started += 1
            self._tallies.pop(mark["name"], None)
        elif mark["failed"]:
            yield from self._fail_test(mark["name"].rstrip(",:"), line)
        else:
            yield from self._end_test(Ending.OK if mark["ok"] else Ending.UNKNOWN)

    def _fail_test(self, name: str, line: int) -> Iterator[Case]:
        """Under --gtest_brief, a failure is a test's only line. The summary counts and repeats the failures."""
        is_new = not name.isdigit() and name not in self._failed_tests
        self._failed_tests.add(name)
        if self._test.name is None and not is_new:
            yield from self._end_test(Ending.UNKNOWN)
            return
        if self._test.name is None and self._dump is None:
            self._test.name, self._test.line = name, line
        yield from self._end_test(Ending.FAILED)

    def _start_dump(self, rank: int, line: int) -> Iterator[Case]:
        self._close_dump(closed=True, more=True)
        if self._test.name is None and self._test.cases:
            yield from self._end_test(Ending.DIED)
        self._dump, self._ranks = Dump(line, self._test.name is not None, self._test.outcome), {rank}

    def _end_test(self, ending: Ending, at_end: bool = False) -> Iterator[Case]:
        """A test that passes with no dump is no case: it has nothing to do with tasks."""
        test = self._test
        closed = ending is not Ending.DIED or (test.name is None and not at_end)
        if test.name is None and ending is Ending.DIED and not test.outcome.shows_crash:
            ending = Ending.UNKNOWN
        test.outcome.ending = ending
        self._close_dump(closed)
        self._test = _Test()
        yield from test.cases
        if test.name is not None and not test.cases and ending in (Ending.FAILED, Ending.DIED):
            doubt = test.outcome.doubt(_FAILED if ending is Ending.FAILED else _DIED)
            yield lost_case(test.name or self._source.stem, self._source.file, test.line, doubt)

    def _end_run(self) -> Iterator[Case]:
        run = self._run
        if run.started < run.announced:
            self._broken_runs += 1
            reason = (
                f"line {run.line} announces {plural(run.announced, 'test')}, but only {run.started} started; "
                "the program died, or the log is cut off"
            )
            yield lost_rest(self._source, run.line, reason, self._broken_runs)

    def _close_dump(self, closed: bool, more: bool = False) -> None:
        """`more` says that another dump follows at once."""
        dump, self._dump = self._dump, None
        if dump is None:
            return
        dump.open_ended = not closed and (dump.in_test or self._source.cut_off)
        tally = self._tallies.setdefault(self._test.name, _Tally())
        if more or tally.fingerprints:
            lines = (line.rstrip() for text in dump.text.texts() for line in _DUMP_TEXT.findall(text))
            fingerprint = hash(tuple(lines))
            # A repeat is still a case if nothing else would tell that its test went wrong.
            is_needed = not self._test.cases and dump.outcome.doubts_after_dump()
            if fingerprint in tally.fingerprints and not is_needed:
                return
            tally.fingerprints.add(fingerprint)
        tally.count += 1
        name = self._test.name or self._source.stem
        if tally.count > 1:
            name += f"#{tally.count}"
        self._test.cases.append(Case(name, self._source.file, partial(parse_dump, dump, name, self._source.file)))

    def _without_false_headings(self, block: str) -> str:
        """Other output may end in hcomm's heading too. A true one has no more before it than the rule above has."""
        lines = block.split("\n")
        for at, text in enumerate(lines):
            if ("====" in text or " RUN " in text or " id " in text) and (found := _RULE_OR_HEADING.search(text)):
                words = len(text[: found.start()].split())
                if found[0] != _HCOMM_HEADING:
                    self._prefix_words = words
                elif self._prefix_words is not None and words > self._prefix_words:
                    lines[at] = text.replace(_HCOMM_HEADING, "")
        return "\n".join(lines)

    def _keep(self, line: int, text: str) -> None:
        outcome = self._test.outcome
        outcome.hear(text)
        outcome.has_errors = outcome.has_errors or contains(text, ERROR_MARK)
        # Long stretches of other output are dropped, so that memory follows the dump.
        if self._dump is not None and ("Id" in text or " id " in text or not text.endswith("\n")):
            self._dump.text.add(line, text)


def _marks(block: str) -> list[re.Match[str]]:
    """Googletest's lines and rank headings."""
    marks = [
        mark
        for needle, pattern, backs in _SEARCHES
        for at in places(needle, block)
        for back in backs
        if at >= back and (mark := pattern.match(block, at - back))
    ]
    return sorted(marks, key=lambda mark: mark.start())
