"""Finds the dumps of HCCL's algorithm analyzer in googletest output. `analyzer_dump` parses them."""

import re
from collections.abc import Iterator
from functools import partial

from hcclcheck.documents.noise import without_terminal_codes
from hcclcheck.documents.source import Source
from hcclcheck.model.trace import Case
from hcclcheck.readers.analyzer_dump import Dump, parse_dump

_TEST_MARK = re.compile(r"\[ (?:(RUN     )|      OK| FAILED | SKIPPED) \][ \t]*(\S*)")
_RANK_HEADING = re.compile(r"rank(?:Id is ?:| id is) ?(\d{1,20})[ \t]*\n")
_HCOMM_HEADING = "rank id is"
_RULE_OR_HEADING = re.compile(rf"={{40,}}|\[ RUN      \]|{_HCOMM_HEADING}")
_DUMP_TEXT = re.compile(r"(?:rankIdx:\d|\[rankId:\d+, queueId:\d+, index:\d+\] \w|threadIdx :|rankId is|id is \d).*")


def read(source: Source) -> Iterator[Case]:
    splitter = _Splitter(source)
    for line, block in source.blocks():
        yield from splitter.feed(line, without_terminal_codes(block))
    yield from splitter.close_dump(closed=False)


class _Splitter:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._test: str | None = None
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
            yield from self.close_dump(closed=is_heading or not mark[1] or self._test is None, more=is_heading)
            if is_heading:
                self._dump, self._ranks = Dump(line, in_test=self._test is not None), {rank}
            else:
                self._test = mark[2] if mark[1] else None
                for tally in (self._counts, self._seen):
                    tally.pop(self._test or "", None)
        self._keep(line, block[done:])

    def close_dump(self, closed: bool, more: bool = False) -> Iterator[Case]:
        """`more` says that another dump follows at once."""
        dump, self._dump = self._dump, None
        if dump is None:
            return
        dump.open_ended = not closed and (dump.in_test or self._source.cut_off)
        seen = self._seen.setdefault(self._test, set())
        if more or seen:
            fingerprint = hash(tuple(found.rstrip() for _, text in dump.parts for found in _DUMP_TEXT.findall(text)))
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
            self._dump.parts.append((line, text))


def _marks(block: str) -> list[re.Match[str]]:
    """Test marks and rank headings. `str.find` runs over task lines many times faster than a pattern would."""
    marks = []
    for needle, pattern, backs in ((" ]", _TEST_MARK, (10,)), ("d is", _RANK_HEADING, (5, 6))):
        at = block.find(needle)
        while at >= 0:
            marks += [mark for back in backs if at >= back and (mark := pattern.match(block, at - back))]
            at = block.find(needle, at + 1)
    return sorted(marks, key=lambda mark: mark.start())
