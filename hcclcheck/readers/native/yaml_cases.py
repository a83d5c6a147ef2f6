"""A YAML document of cases as nodes, with shortcuts through its streams and tasks."""

from typing import Any

import yaml

from hcclcheck.documents.nodes import Seq
from hcclcheck.documents.yaml_text import YamlParser, without_harmless_tabs
from hcclcheck.readers.native.parts import Shrinker
from hcclcheck.readers.native.yaml_tasks import LIFTED_TAG, lift_tasks


def parse_yaml_cases(text: str, line: int) -> object:
    if LIFTED_TAG not in text:
        shrinker = Shrinker()
        rest, lifted = lift_tasks(without_harmless_tabs(text), line, shrinker.budget)
        parser = _CaseParser(rest, line, shrinker, lifted)
        node = parser.whole()
        if parser.lifted_found == len(lifted):
            return node
    return _CaseParser(text, line, Shrinker(), []).whole()


class _CaseParser(YamlParser):
    def __init__(self, text: str, line: int, shrinker: Shrinker, lifted: list[Seq]) -> None:
        super().__init__(text, line, shrinker.budget)
        self._shrinker = shrinker
        self._lifted = lifted
        self.lifted_found = 0

    def _item(self, event: Any, key: str, depth: int) -> object:
        line, values_before = self._line(event), self._budget.values
        return self._shrinker.shrink(key, self._node(event, "", depth), line, values_before)

    def _whole_list(self, event: Any, key: str, so_far: Seq) -> Seq | None:
        """A lifted list counts as found only if it is the whole list under `tasks`."""
        if getattr(event, "tag", None) != LIFTED_TAG or not self._lifted:
            return None
        whole = key == "tasks" and not so_far and event.value.isdigit()
        while type(following := self._next_event()) is not yaml.SequenceEndEvent:
            self._node(following, "", 1)
            whole = False
        if not whole:
            return Seq()
        self.lifted_found += 1
        tasks = self._lifted[int(event.value)]
        self._expanded += len(tasks)
        return tasks
