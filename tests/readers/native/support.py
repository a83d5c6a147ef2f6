"""A small trace in both syntaxes, and ways to read text."""

import io
import json

import pytest
import yaml

from hcclcheck.base.errors import InputError
from hcclcheck.documents.loading import tidied
from hcclcheck.model.params import Params
from hcclcheck.readers.native.cases import cases_in

YAML = """\
version: 1
name: swap
collective: allgather
ranks: 2
count: 256
dtype: fp32
streams:
  - rank: 0
    stream: 0
    tasks:
      - {op: copy, src: [input, 0, 1024], dst: [output, 0, 1024]}
      - {op: post, peer: 1, notify: ready}
      - {op: wait, peer: 1, notify: ready}
      - {op: read, peer: 1, src: [input, 0, 1024], dst: [output, 1024, 1024]}
      - {op: post, peer: 1, notify: done}
      - {op: wait, peer: 1, notify: done}
  - rank: 1
    stream: 0
    tasks:
      - {op: copy, src: [input, 0, 1024], dst: [output, 1024, 1024]}
      - {op: post, peer: 0, notify: ready}
      - {op: wait, peer: 0, notify: ready}
      - {op: read, peer: 0, src: [input, 0, 1024], dst: [output, 0, 1024]}
      - {op: post, peer: 0, notify: done}
      - {op: wait, peer: 0, notify: done}
"""
DATA = yaml.safe_load(YAML)
NOTHING_GIVEN = Params()


def traces(text, file="t.yaml", given=NOTHING_GIVEN):
    return [case.parse(given) for case in cases_in(tidied(text), file, "t")]


def trace(text, file="t.yaml", given=NOTHING_GIVEN):
    (only,) = traces(text, file, given)
    return only


def refusal(text, file="t.yaml", given=NOTHING_GIVEN):
    with pytest.raises(InputError) as caught:
        traces(text, file, given)
    return caught.value


def meaning(it):
    """All of a trace but where it came from."""
    streams = [
        (stream.rank, stream.id, stream.ordered, stream.name, stream.beside, stream.tasks) for stream in it.streams
    ]
    marks = it.inferred, it.order_complete, it.maybe_incomplete, it.ambiguous_notifies, it.isolated
    return it.name, it.params, streams, sorted(it.edges), marks


def task_lines(it):
    return [line for stream in it.streams for line in stream.lines]


def written(write, *cases):
    text = io.StringIO()
    write(cases, text)
    return text.getvalue()


def edited(old, new, text=YAML):
    assert old in text
    return text.replace(old, new, 1)


def as_json(**layout):
    return json.dumps(DATA, **layout)
