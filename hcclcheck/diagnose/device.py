"""Words for a limit of the device that a call passes."""

from hcclcheck.base.phrases import byte_size
from hcclcheck.diagnose.account import Account, Cited, Context
from hcclcheck.model.device import ASCEND_950_CCU_MS, TOOLKIT_9_1_0
from hcclcheck.rules.device_limits import PastLimit

_USES = {
    "streams": "uses {} streams",
    "notifies": "waits on {} notifies",
    "channel_notifies": "has {} notifies on a channel to {peer}",
    "channels_per_peer": "has {} channels to {peer}",
    "transfer_size": "moves {} in one transfer",
    "ccu_transfer_size": "moves {} in one CCU transfer",
    "scratch": "uses {} of scratch",
    "ccu_slots": "needs {} slots on a CCU channel",
    "ccu_notifies": "needs {} notifies on a CCU channel",
}
_IN_BYTES = ("transfer_size", "ccu_transfer_size", "scratch")


def past_limit(context: Context, finding: PastLimit) -> Account:
    words, key, used, allowed = context.names.words, finding.key, finding.used, finding.allowed
    notes = [f"the limit is `{key}` of {finding.device}"]
    if key == "never_in_place":
        return Account(f"{finding.device} does not allow {used} in place", notes=notes)
    actor = words.one_rank(finding.ranks[0])
    if isinstance(used, int) and isinstance(allowed, int):
        amount, limit = (byte_size(number) if key in _IN_BYTES else f"{number:,}" for number in (used, allowed))
        if amount == limit:
            amount, limit = f"{used:,} bytes", f"{allowed:,}"
        group, _, resource = key.partition(".")
        scope = "on one die, in one round of registrations" if group == "ccu_round" else "on one die"
        use = _USES.get(key, f"uses {{}} CCU {resource} {scope}")
        notes += _ways_out(key, used)
        message = f"{actor} {use.format(amount, peer=words.one_rank(finding.peer or 0))}, and the limit is {limit}"
    else:
        kind = key.removeprefix("reduces.").replace("ccu", "CCU")
        message = f"{actor} makes a {kind} reduce with {used}, which {finding.device} does not allow"
        notes.append(f"it allows {', '.join(allowed if isinstance(allowed, tuple) else ()) or 'none'}")
        if key == "reduces.ccu" and used in ("int8", "uint16", "uint32"):
            notes.append("the library may take this type, but its reference leaves it out, so it is presumed to fail")
    if len(finding.ranks) > 1:
        notes.append(f"the same on {words.ranks(finding.ranks)}")
    return Account(message, list(map(Cited, finding.tasks)), notes=notes, stack=finding.stack)


def _ways_out(key: str, used: int) -> list[str]:
    """Notes that name the built-in device which has enough."""
    group, _, resource = key.partition(".")
    if key in ("ccu_slots", "ccu_notifies") and used <= (older := getattr(TOOLKIT_9_1_0, key)):
        return [f"toolkit 9.1.0 has {older}; if you build with that, give --limits {TOOLKIT_9_1_0.name}"]
    if group == "ccu_round" and used <= (larger := ASCEND_950_CCU_MS.ccu_round[resource]):
        return [f"the mode CCU_MS has {larger:,}; if you run in that, give --limits {ASCEND_950_CCU_MS.name}"]
    return []
