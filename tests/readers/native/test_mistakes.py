"""Each mistake is named, with its line."""

import pytest

from hcclcheck.model.params import Params
from hcclcheck.writers.native import write_json
from tests.readers.native.support import YAML, as_json, edited, refusal, trace, written

JSON = written(write_json, trace(YAML))


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("version: 1", "version: 2\nlayers: 3", 1, "version: this hcclcheck reads version 1 of the format, not 2"),
        ("version: 1", 'version: "1.1"', 1, "version 1 of the format, not 1.1; a later hcclcheck may read it"),
        ("version: 1", "version: one", 1, "version 1 of the format, not 'one'; write `version: 1`"),
        ("collective:", "colective:", 3, "unknown key 'colective' in a case; did you mean 'collective'?"),
        ("allgather", "algather", 3, "collective: unknown collective 'algather'; did you mean 'allgather'?"),
        ("ranks: 2", "ranks: 0", 4, "ranks: there must be at least 1 rank"),
        ("ranks: 2", "ranks: 1", 17, "there is no rank 1 among 1 ranks"),
        ("ranks: 2", "ranks: 2\ntopology: 2x2", 4, "the topology 2x2 has 4"),
        ("ranks: 2", "ranks: 2\nranks: 4", 5, "duplicate key 'ranks'; it is also on line 4"),
        ("ranks: 2", "ranks: 2\nRanks: 4", 5, "duplicate key 'Ranks'"),
        ("ranks: 2", "ranks： 2", 4, "fullwidth colon"),
        ("version: 1", "```yaml\nversion: 1", 1, "Markdown code fence"),
        ("ranks: 2", "ranks:2", 4, "invalid YAML"),
        ("ranks: 2", "ranks: \x07", 4, "control character U+0007"),
        ("count: 256", "count: 010", 5, "count: '010' could be octal or decimal"),
        ("count: 256", "count: -1", 5, "count: '-1' is not a whole number of 0 or more"),
        ("count: 256", "count: 1.5", 5, "not a whole number"),
        ("count: 256", "count: 1MB", 5, "1000s or 1024s"),
        ("count: 256", "count: true", 5, "not a whole number"),
        ("count: 256", "count: [1]", 5, "count: expected a whole number, found a list of 1"),
        ("count: 256", "count:", 5, "the key 'count' has no value"),
        ("count: 256", "count: *n", 5, "the alias '*n' has no finished anchor"),
        ("count: 256", "count: !!python/object/apply:len [[]]", 5, "has no meaning here"),
        ("count: 256", "counts: [1, 1]", 5, "counts: allgather does not take it"),
        ("allgather", "allgatherv\ncounts: [1, 2, 3]", 4, "counts has 3 entries for 2 ranks"),
        ("allgather", "allgatherv\ncounts:\n- 1\n- two", 6, "counts[1]: 'two' is not a whole number"),
        ("allgather", "gather\nroot: 2", 4, "root: there is no rank 2"),
        ("allgather", "sendrecv\npairs: [0, 1]", 4, "pairs[0]: expected [sender, receiver]"),
        ("dtype: fp32", "expect: [raec]", 6, "expect[0]: unknown code 'raec'; did you mean 'race'?"),
        ("dtype: fp32", "in_place: maybe", 6, "in_place: expected true or false"),
        ("dtype: fp32", "buffers: {ccl: 1, CCL: 2}", 6, "duplicate key 'CCL'"),
        ("streams:", "stream:", 7, "did you mean 'streams'?"),
        ("  - rank: 1", "  - rank: 0", 17, "rank 0 has a stream 0 on line 8 already"),
        ("  - rank: 1\n    stream", "  - stream", 17, "the key 'rank' is missing"),
        ("    stream: 0", "\tstream: 0", 9, "indented with a tab"),
        ("    stream: 0", "   stream: 0", 9, "check the indentation"),
        ("op: copy", "op: cpy", 11, "op: unknown op 'cpy'; did you mean 'copy'?"),
        ("op: copy", "op: record", 11, "op: unknown op 'record'; did you mean 'post'?"),
        ("op: copy", "op: max", 11, "op: unknown op 'max'; write `op: reduce` with `reduce: max`"),
        ("op: copy", "op:copy", 11, "needs a space after a colon"),
        ("op: copy", "op: copy, op: copy", 11, "duplicate key 'op'"),
        ("op: copy", "op: copy, peer: 1", 11, "op copy takes no 'peer'; it stays on its rank, so use read or write"),
        ("op: copy", "op: copy, after: [a]", 11, "after: no task has the id 'a'"),
        ("op: copy", "op: nop, id: a}\n      - {id: a, op: copy", 12, "id: 'a' is used on line 11 already"),
        ("op: read, peer: 1", "op: read", 14, "op read needs the key 'peer'"),
        ("op: read", "op: read, reduce: sum", 14, "use op read_reduce"),
        ("dst:", "dest:", 11, "did you mean 'dst'?"),
        ("[input, 0, 1024]", "[input, 1024]", 11, "src: expected [buffer, offset, size], found a list of 2"),
        ("[input, 0, 1024]", "[input, -4, 1024]", 11, "src.offset: '-4' is not"),
        ("[input, 0, 1024]", "[input，0，1024]", 11, "fullwidth comma"),
        ("[input, 0, 1024]", "[“input”, 0, 1024]", 11, "left double quotation mark"),
        ("[input, 0, 1024]", "[0, 1024, input]", 11, "src."),
        ("[input, 0, 1024]", "{type: input, size: 4}", 11, "src: the key 'offset' is missing"),
        ("1024]}", "1024]", 12, "opens on line 11 is not closed"),
        ("peer: 1, notify", "peer: , notify", 12, "the key 'peer' has no value"),
        ("peer: 1, notify: ready", "peer: 1", 12, "op post needs the key 'notify'"),
        ("notify: ready", "notify: \ufffd\ufffd", 12, "not UTF-8"),
        ("{op: post, peer: 1, notify: ready}", "post", 12, "expected a task"),
        ("{op: post, peer: 1, notify: ready}", "op: post\n        notify: a\n        link: x", 14, "unknown link 'x'"),
    ],
)
def test_in_yaml(old, new, line, words):
    error = refusal(edited(old, new))
    assert words in error.message
    assert (error.file, error.line) == ("t.yaml", line)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('"ranks": 2,', '"ranks": 2', 6, "expected a comma or '}', found '\"count\": 256,'"),
        ('"ranks": 2,', '"ranks": 2, "ranks": 2,', 5, "duplicate key 'ranks'"),
        ("256", "010", 6, "need double quotes"),
        ("256", "NaN", 6, "expected a value"),
        ("256", "9" * 5000, 6, "count: '9999"),
        ('"fp32"', '"fp32', 7, "no closing quote"),
        ('"fp32"', '"fp\\32"', 7, "backslash"),
        ('"op": "post"', '"op": "post", "op": "wait"', 11, "duplicate key 'op'"),
        ('"op": "post"', '"op": "psot"', 11, "did you mean 'post'?"),
        ('"post"', '"\\ud800"', 11, "half of a character"),
        ('"peer": 1', '"peer": true', 11, "peer: 'true' is not a whole number"),
        ('"peer": 1', '"peer": -1', 11, "peer: '-1' is not a whole number"),
        ('"ready"}', "NaN}", 11, "expected a value"),
        ('"rank": 1', '"rank": 0', 17, "duplicate stream"),
        ("]\n}", "]\n}}", 26, "or the end of the text"),
    ],
)
def test_in_json(old, new, line, words):
    error = refusal(edited(old, new, JSON), "t.json")
    assert words in error.message
    assert (error.file, error.line) == ("t.json", line)


def test_the_line_is_the_keys_own_in_indented_json():
    text = edited('"notify": "done"', '"notfy": "done"', as_json(indent=2))
    assert "notfy" in text.split("\n")[refusal(text, "t.json").line - 1]


def test_json_that_is_cut_anywhere_is_refused():
    for size in range(2, len(JSON) - 1):
        assert refusal(JSON[:size], "t.json").line <= JSON.count("\n", 0, size) + 1


def test_a_given_parameter_is_checked_against_the_streams():
    assert refusal(YAML, given=Params(ranks=1)).line == 17


def test_a_peer_or_slice_out_of_bounds_is_for_the_rules_to_judge():
    task = trace(edited("peer: 1, src: [input, 0,", "peer: 99999, src: [input, 1TiB,")).streams[0].tasks[3]
    assert (task.peer, task.src.offset) == (99999, 2**40)
