"""What carries a value is no waste."""

from tests.support import ROOT, cases_of, need_compiler

STORED_AND_SENT = """
collective: sendrecv
ranks: 2
count: 4
pairs: [[0, 1]]
runtime_buffers: [registers, on_chip]
streams:
  - rank: 0
    tasks:
      - {op: copy, src: [registers, 0, 8], dst: [ccl, 0, 8]}
      - {op: copy, src: [input, 0, 4], dst: [ccl, 8, 4]}
      - {op: write, peer: 1, src: [ccl, 0, 12], dst: [ccl, 0, 12]}
      - {op: copy, src: [input, 0, 16], dst: [on_chip, 0, 16]}
      - {op: copy, src: [on_chip, 0, 16], dst: [ccl, 16, 16]}
      - {op: post, peer: 1, notify: ready}
      - {op: wait, peer: 1, notify: done}
  - rank: 1
    tasks:
      - {op: wait, peer: 0, notify: ready}
      - {op: read, peer: 0, src: [input, 0, 16], dst: [output, 0, 16]}
      - {op: post, peer: 0, notify: done}
"""


def test_a_ccu_kernel_keeps_its_addresses_and_tokens(hccl):
    need_compiler()
    text = hccl("gen", "broadcast", "--algorithm", ROOT / "examples/my_ccu_broadcast", "--ranks", 2).stdout
    (case,) = cases_of(hccl("cost", "-", "--waste", "--format", "json", stdin=text))
    assert case["waste"] == []


def test_a_value_is_followed_through_memory_and_unused_data_is_still_found(hccl):
    (case,) = cases_of(hccl("cost", "-", "--format", "json", stdin=STORED_AND_SENT))
    unused = {waste["tasks"][0]["index"]: waste["bytes"] for waste in case["waste"] if waste["kind"] == "unused-move"}
    assert unused == {1: 4, 2: 4, 3: 16, 4: 16}


def test_the_post_that_delivers_a_value_stays(hccl):
    def handshakes(text):
        (case,) = cases_of(hccl("cost", "-", "--format", "json", stdin=text))
        return sum(waste["kind"] == "needless-handshake" for waste in case["waste"])

    text = STORED_AND_SENT.replace("ready}\n", "ready}\n      - SECOND\n")
    text = text.replace("SECOND", "{op: post, peer: 1, notify: value}", 1)
    text = text.replace("SECOND", "{op: wait, peer: 0, notify: value}")
    die = "ccu: [{rank: 0, die: 0, variables: 1, addresses: 0, events: 0, buffers: 0, loops: 0, kernels: 1}]\n"
    assert (handshakes(text), handshakes(die + text)) == (1, 0)
