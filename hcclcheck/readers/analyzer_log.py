"""Finds the dumps of HCCL's algorithm analyzer in googletest output. `analyzer_dump` parses them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from hcclcheck.base.phrases import plural
from hcclcheck.documents.noise import without_terminal_codes
from hcclcheck.documents.searching import places
from hcclcheck.documents.source import Source
from hcclcheck.model.trace import Case
from hcclcheck.readers.analyzer_dump import Dump, parse_dump
from hcclcheck.readers.lost import lost_case, lost_rest

_ANNOUNCEMENT = re.compile(r"\[==========\] Running ([0-9]{1,9}) tests? from")
_TEST_MARK = re.compile(r"\[ (?:(?P<start>RUN     )|(?P<failed> FAILED )|      OK| SKIPPED) \][ \t]*(?P<name>\S*)")
_RANK_HEADING = re.compile(r"rank(?:Id is ?:| id is) ?(\d{1,20})[ \t]*\n")
# A needle, the pattern to try where it stands, and how far before the needle that can start.
_SEARCHES = (
    *((f"[{word}]", _TEST_MARK, (0,)) for word in (" RUN      ", "       OK ", "  FAILED  ", "  SKIPPED ")),
    ("[==========]", _ANNOUNCEMENT, (0,)),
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


class _Splitter:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._test: str | None = None
        self._test_line = 0
        self._run = _Run()
        self._broken_runs = 0
        self._dump: Dump | None = None
        self._ranks: set[int] = set()
        # For the dumps so far of this test (or, under None, outside all tests): how many, and their fingerprints.
        self._counts: dict[str | None, int] = {}
        self._seen: dict[str | None, set[int]] = {}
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
                yield from self._close_dump(closed=True, more=True)
                self._dump, self._ranks = Dump(line, in_test=self._test is not None), {rank}
            elif mark.re is _ANNOUNCEMENT:
                yield from self._end_test(_DIED)
                yield from self._end_run()
                self._run = _Run(line, announced=int(mark[1]))
            elif mark["start"]:
                yield from self._end_test(_DIED)
                self._start_test(mark["name"], line)
            else:
                yield from self._end_test(_FAILED if mark["failed"] else None)
        self._keep(line, block[done:])

    def finish(self) -> Iterator[Case]:
        yield from self._end_test(_DIED, at_end=True)
        yield from self._end_run()

    def _start_test(self, name: str, line: int) -> None:
        self._test, self._test_line = name, line
        self._run.started += 1
        for tally in (self._counts, self._seen):
            tally.pop(name, None)

    def _end_test(self, mishap: str | None, at_end: bool = False) -> Iterator[Case]:
        """A test that passes with no dump is no case: it has nothing to do with tasks."""
        has_closing_line = mishap is not _DIED
        yield from self._close_dump(closed=has_closing_line or (self._test is None and not at_end))
        test, self._test = self._test, None
        if test is not None and mishap and test not in self._counts:
            yield lost_case(test or self._source.stem, self._source.file, self._test_line, mishap)

    def _end_run(self) -> Iterator[Case]:
        run = self._run
        if run.started < run.announced:
            self._broken_runs += 1
            reason = (
                f"line {run.line} announces {plural(run.announced, 'test')}, but only {run.started} started; "
                "the program died, or the log is cut off"
            )
            yield lost_rest(self._source, run.line, reason, self._broken_runs)

    def _close_dump(self, closed: bool, more: bool = False) -> Iterator[Case]:
        """`more` says that another dump follows at once."""
        dump, self._dump = self._dump, None
        if dump is None:
            return
        dump.open_ended = not closed and (dump.in_test or self._source.cut_off)
        seen = self._seen.setdefault(self._test, set())
        if more or seen:
            fingerprint = hash(tuple(it.rstrip() for text in dump.text.texts() for it in _DUMP_TEXT.findall(text)))
            if fingerprint in seen:
                return
            seen.add(fingerprint)
        count = self._counts[self._test] = self._counts.get(self._test, 0) + 1
        name = (self._test or self._source.stem) + (f"#{count}" if count > 1 else "")
        yield Case(name, self._source.file, partial(parse_dump, dump, name, self._source.file))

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
