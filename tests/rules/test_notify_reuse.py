"""Cases on which the checker once differed from the naive model."""

from hcclcheck.cases.api import check, load


def levels(tmp_path, streams):
    path = tmp_path / "case.yaml"
    path.write_text("collective: allgather\nranks: 2\ncount: 0\nstreams:" + streams)
    (trace,) = load(path)
    return {(found.code, found.severity) for found in check(trace).diagnostics}


def test_a_wait_that_opens_its_stream_can_take_the_post_meant_for_another(tmp_path):
    streams = """
      - rank: 0
        tasks: [{op: post, notify: go}, {op: wait, notify: go}, {op: post, notify: go}]
      - rank: 0
        stream: 1
        tasks: [{op: wait, notify: go}, {op: post, notify: end}]
      - rank: 0
        stream: 2
        tasks: [{op: wait, notify: end}, {op: post, peer: 1, notify: end}]
      - rank: 1
        tasks: [{op: wait, peer: 0, notify: end}]
    """
    assert ("notify-reuse", "error") in levels(tmp_path, streams)


def test_counted_rdma_posts_do_not_excuse_an_unordered_stream(tmp_path):
    streams = """
      - rank: 0
        ordered: ORDERED
        tasks: [{op: post, peer: 1, notify: go, link: rdma}, {op: post, peer: 1, notify: go, link: rdma}]
      - rank: 1
        tasks: [{op: wait, peer: 0, notify: go, link: rdma}, {op: wait, peer: 0, notify: go, link: rdma}]
    """
    assert levels(tmp_path, streams.replace("ORDERED", "true")) == {("notify-reuse", "warning")}
    assert levels(tmp_path, streams.replace("ORDERED", "false")) == {("notify-reuse", "error")}
