"""The CCU reaches memory only with a token from HcommCcuGetMemToken."""

from hcclcheck.base.phrases import byte_size
from hcclcheck.model.trace import Doubt
from hcclcheck.record.engines.ccu.chip import Unset, Value
from hcclcheck.record.engines.ccu.faults import Faults
from hcclcheck.record.engines.ccu.records import TokenRequest, Transfer
from hcclcheck.record.play.world import Cursor
from hcclcheck.record.run.memory import Memory

# As runtime/ccu_host.cc puts a token together.
_MARK, _RANK_SHIFT, _RANK_MASK = 0x70CE_0000_0000_70CE, 24, 0xFFFF
_PRESUMED = "the CCU needs a token from HcommCcuGetMemToken; without one, the transfer is presumed to fault"


def token_of(rank: int) -> int:
    """The token for all memory of a rank. The library asks the driver for one token for the whole process."""
    return _MARK | rank << _RANK_SHIFT


def note_wrong_token(faults: Faults, at: Cursor, record: Transfer, role: str, token: Value | None, owner: int) -> None:
    """Notes a misuse or a doubt for a token that is not the owner's. None is a register that nothing has set."""
    subject, rank = f"the token for the {role} of {record.function}", at.lane.rank
    cause: object = (record.source[:1], role)
    if token is None:
        problem = "is never set"
    elif isinstance(token, Unset):
        problem, cause = f"comes from {token.what}", token.first_read[:1]
    elif token == 0:
        problem, cause = "is 0", 0
    elif token != token_of(giver := token >> _RANK_SHIFT & _RANK_MASK):
        problem = f"is {token:#x}, which HcommCcuGetMemToken did not give"
    elif owner == rank and role == "source" and record.channel is not None:
        # HCCL's own alltoall and scatter write so on every call.
        return
    else:
        place = "".join(f" ({frame.file}:{frame.line})" for frame in record.source[:1])
        reason = f"on rank {rank}, {subject} is rank {giver}'s, but the memory is rank {owner}'s{place}"
        note = "HCCL's reference asks for the token of the memory's owner; what a device does with another is not known"
        faults.doubt(cause, Doubt(reason, (note,)), call=at.call)
        return
    message = f"{subject} {problem}"
    faults.misuse(("token", cause), message, _PRESUMED, f"in {at.context}", at=at, stack=record.source)


def check_request(faults: Faults, memory: Memory, at: Cursor, request: TokenRequest) -> None:
    """Notes a misuse if the rank asks for a token of memory that it has not allocated."""
    rank, location = at.lane.rank, memory.locate(request.address)
    # A request after the last launch of a call is checked at the first launch of the next.
    call = at.call if location is None or location.call is None else location.call
    if location is None or location.offset < 0:
        problem = "an address that lies in no input, output or ccl"
    elif location.rank != rank:
        problem = f"an address in the {location.buffer} of rank {location.rank}"
    elif (excess := location.offset + request.size - memory.size(call, rank, location.buffer)) > 0:
        problem = f"a range that ends {byte_size(excess)} past the end of {location.buffer}"
    else:
        return
    note = "that memory is presumed not to be allocated on this rank, and the call then gives CCU_E_RUNTIME"
    message = f"HcommCcuGetMemToken gets {problem}"
    faults.misuse(("request", request.source), message, note, at=at, stack=request.source)
