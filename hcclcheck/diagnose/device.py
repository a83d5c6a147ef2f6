"""Words for a limit of the device that a call passes."""

from hcclcheck.base.phrases import byte_size
from hcclcheck.diagnose.account import Account, Cited, Context
from hcclcheck.rules.device_limits import PastLimit

_USES = {
    "streams": "uses {} streams",
    "notifies": "waits on {} notifies",
    "channel_notifies": "has {} notifies on a channel to {peer}",
    "channels_per_peer": "has {} channels to {peer}",
    "transfer_size": "moves {} in one transfer",
    "ccu_transfer_size": "moves {} in one CCU transfer",
    "scratch": "uses {} of scratch",
}
_IN_BYTES = ("transfer_size", "ccu_transfer_size", "scratch")


def past_limit(context: Context, finding: PastLimit) -> Account:
    words, key, used, allowed = context.names.words, finding.key, finding.used, finding.allowed
    notes = [f"the limit is `{key}` of {finding.device}"]
    if key == "never_in_place":
        return Account(f"{finding.device} does not allow {used} in place", notes=notes)
    actor = words.one_rank(finding.ranks[0])
    if isinstance(used, int) and isinstance(allowed, int):
        amount, limit = (byte_size(it) if key in _IN_BYTES else f"{it:,}" for it in (used, allowed))
        if amount == limit:
            amount, limit = f"{used:,} bytes", f"{allowed:,}"
        use = _USES.get(key, f"uses {{}} CCU {key.removeprefix('ccu.')} on one die")
        message = f"{actor} {use.format(amount, peer=words.one_rank(finding.peer or 0))}, and the limit is {limit}"
    else:
        kind = key.removeprefix("reduces.").replace("ccu", "CCU")
        message = f"{actor} makes a {kind} reduce with {used}, which {finding.device} does not allow"
        notes.append(f"it allows {', '.join(allowed if isinstance(allowed, tuple) else ()) or 'none'}")
    notes += [f"the same on {words.ranks(finding.ranks)}"] * (len(finding.ranks) > 1)
    return Account(message, list(map(Cited, finding.tasks)), notes=notes, stack=finding.stack)
