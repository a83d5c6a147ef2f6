"""Which function words each kind of finding."""

from collections.abc import Callable
from typing import Any

from hcclcheck.diagnose import data, device, notes, races, signals, slices, trees
from hcclcheck.diagnose.account import Account, Cited, Context
from hcclcheck.rules.bounds import CallersBytes, NoSuchPeer, PastTheEnd
from hcclcheck.rules.data import BadReduce, WrongResult
from hcclcheck.rules.deadlock import Cycle, NoPost
from hcclcheck.rules.device_limits import PastLimit
from hcclcheck.rules.findings import Finding
from hcclcheck.rules.in_flight import InFlight
from hcclcheck.rules.incidents import Recorded
from hcclcheck.rules.notes import Incomplete, Unconfirmed, UnknownResult
from hcclcheck.rules.notifies import LeftOverPost, Reuse
from hcclcheck.rules.outside_call import Outside
from hcclcheck.rules.races import Race
from hcclcheck.rules.reduce_order import OtherTree
from hcclcheck.rules.slices import BadMove, OtherReduction
from hcclcheck.rules.streams import BadShape


def account_of(context: Context, finding: Finding) -> Account:
    return _WRITERS[type(finding)](context, finding)


def _incomplete(context: Context, finding: Incomplete) -> Account:
    account = Account(finding.reason or "tasks are missing", stack=finding.stack)
    if fault := finding.if_whole:
        account.notes.append(f"if it is whole, it has a fault: {fault.code}: {account_of(context, fault).message}")
    account.notes += finding.notes
    return account


def _recorded(_: Context, finding: Recorded) -> Account:
    incident, witness = finding.incident, list(map(Cited, finding.tasks))
    return Account(incident.message, witness, notes=list(incident.notes), stack=incident.stack)


_WRITERS: dict[type[Finding], Callable[[Context, Any], Account]] = {
    BadMove: slices.bad_move,
    BadReduce: data.bad_reduce,
    BadShape: signals.bad_shape,
    CallersBytes: slices.callers_bytes,
    Cycle: signals.cycle,
    InFlight: races.in_flight,
    Incomplete: _incomplete,
    LeftOverPost: signals.left_over_post,
    NoPost: signals.no_post,
    NoSuchPeer: slices.no_such_peer,
    OtherReduction: slices.other_reduction,
    OtherTree: trees.other_tree,
    Outside: races.outside,
    PastLimit: device.past_limit,
    PastTheEnd: slices.past_the_end,
    Race: races.race,
    Recorded: _recorded,
    Reuse: signals.reuse,
    Unconfirmed: notes.unconfirmed,
    UnknownResult: notes.unknown_result,
    WrongResult: data.wrong_result,
}
