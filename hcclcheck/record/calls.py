"""The table of the API: each call once. The stubs, the manual's list and the smoke tests follow from it."""

from typing import Final, Literal, NamedTuple

# Who may make a call: host code, an AICPU kernel too, or a CCU kernel.
HOST: Final = "host"
HOST_ENGINE: Final = "host engine"  # a kernel can link to it, but gets NOT_SUPPORT
BOTH: Final = "host and AICPU"
CCU: Final = "CCU kernel"

RECORDED: Final = "recorded"  # it sends a record, and so shapes the trace
ANSWERED: Final = "answered"  # the runtime answers it, and the trace does not show it
UNKNOWN: Final = "unknown"  # it makes the case inconclusive


class ApiCall(NamedTuple):
    name: str
    side: Literal["host", "host engine", "host and AICPU", "CCU kernel"]
    handling: Literal["recorded", "answered", "unknown"]


NO_HEADER = ""  # the library exports the call, and an operator declares it itself

# By the toolkit's header that declares them.
CALLS = {
    "acl/acl_rt.h": [
        ApiCall("aclrtGetSocName", HOST, ANSWERED),
        ApiCall("aclrtGetDevice", HOST, ANSWERED),
        ApiCall("aclrtBinaryLoadFromFile", HOST, ANSWERED),
        ApiCall("aclrtBinaryGetFunction", HOST, ANSWERED),
        ApiCall("aclrtKernelArgsInit", HOST, ANSWERED),
        ApiCall("aclrtKernelArgsAppend", HOST, ANSWERED),
        ApiCall("aclrtKernelArgsFinalize", HOST, ANSWERED),
        ApiCall("aclrtLaunchKernelWithConfig", HOST, RECORDED),
        ApiCall("aclrtCreateStream", HOST, RECORDED),
        ApiCall("aclrtDestroyStream", HOST, ANSWERED),
        ApiCall("aclrtSynchronizeStream", HOST, RECORDED),
        ApiCall("aclrtSynchronizeStreamWithTimeout", HOST, RECORDED),
        ApiCall("aclrtCreateEvent", HOST, ANSWERED),
        ApiCall("aclrtCreateEventWithFlag", HOST, ANSWERED),
        ApiCall("aclrtCreateEventExWithFlag", HOST, ANSWERED),
        ApiCall("aclrtDestroyEvent", HOST, ANSWERED),
        ApiCall("aclrtRecordEvent", HOST, RECORDED),
        ApiCall("aclrtStreamWaitEvent", HOST, RECORDED),
        ApiCall("aclrtCreateNotify", HOST, ANSWERED),
        ApiCall("aclrtDestroyNotify", HOST, ANSWERED),
        ApiCall("aclrtGetNotifyId", HOST, ANSWERED),
        ApiCall("aclrtRecordNotify", HOST, RECORDED),
        ApiCall("aclrtWaitAndResetNotify", HOST, RECORDED),
        ApiCall("aclrtMemcpyAsync", HOST, RECORDED),
        ApiCall("aclrtMemcpy", HOST, ANSWERED),
        ApiCall("aclrtMemset", HOST, ANSWERED),
        ApiCall("aclrtMemsetAsync", HOST, UNKNOWN),
        ApiCall("aclrtMalloc", HOST, UNKNOWN),
        ApiCall("aclrtFree", HOST, UNKNOWN),
    ],
    "hccl/hccl_comm.h": [
        ApiCall("HcclGetRankId", HOST, ANSWERED),
        ApiCall("HcclGetRankSize", HOST, ANSWERED),
        ApiCall("HcclGetCommName", HOST, ANSWERED),
        ApiCall("HcclCommGetStatus", BOTH, ANSWERED),
        ApiCall("HcclGetErrorString", HOST, ANSWERED),
        ApiCall("HcclConfigGetInfo", HOST, ANSWERED),
        ApiCall("HcclBarrier", HOST, UNKNOWN),
        ApiCall("HcclCommDestroy", HOST, UNKNOWN),
        ApiCall("HcclCommInitAll", HOST, UNKNOWN),
        ApiCall("HcclCommInitClusterInfo", HOST, UNKNOWN),
        ApiCall("HcclCommInitRootInfo", HOST, UNKNOWN),
        ApiCall("HcclCommSymWinGet", HOST, UNKNOWN),
        ApiCall("HcclGetCommAsyncError", HOST, UNKNOWN),
        ApiCall("HcclGetRootInfo", HOST, UNKNOWN),
    ],
    "hccl/hccl_res.h": [
        ApiCall("HcclGetHcclBuffer", HOST, ANSWERED),
        ApiCall("HcclEngineCtxCreate", HOST, ANSWERED),
        ApiCall("HcclEngineCtxGet", HOST, ANSWERED),
        ApiCall("HcclEngineCtxCopy", HOST, ANSWERED),
        ApiCall("HcclEngineCtxDestroy", HOST, ANSWERED),
        ApiCall("HcclThreadAcquire", HOST, RECORDED),
        ApiCall("HcclThreadAcquireWithConfig", HOST, RECORDED),
        ApiCall("HcclThreadAcquireWithStream", HOST, ANSWERED),
        ApiCall("HcclCommMemReg", HOST, ANSWERED),
        ApiCall("HcclGetHcclBufferCleared", HOST, UNKNOWN),
        ApiCall("HcclThreadResGetInfo", HOST, UNKNOWN),
        ApiCall("HcclDedicatedThreadAcquire", HOST, UNKNOWN),
    ],
    "hccl/hccl_channel.h": [
        ApiCall("HcclChannelDescInit", HOST, ANSWERED),
        ApiCall("HcclChannelAcquire", HOST, RECORDED),
        ApiCall("HcclChannelGetHcclBuffer", HOST, ANSWERED),
        ApiCall("HcclChannelGetRemoteMems", HOST, ANSWERED),
        ApiCall("HcclChannelAcquireWithConfig", HOST, UNKNOWN),
        ApiCall("HcclChannelQuery", HOST, UNKNOWN),
        ApiCall("HcclChannelDestroy", HOST, UNKNOWN),
    ],
    "hccl/hccl_res_expt.h": [
        ApiCall("HcclThreadExportToCommEngine", HOST, ANSWERED),
        ApiCall("HcclDevMemAcquire", HOST, UNKNOWN),
        ApiCall("HcclGetRemoteIpcHcclBuf", HOST, UNKNOWN),
        ApiCall("HcclTaskRegister", HOST, UNKNOWN),
        ApiCall("HcclCommAddExchangeInfo", HOST, ANSWERED),
        ApiCall("HcclCommGetExchangeInfo", HOST, ANSWERED),
        ApiCall("HcclCommResetExchangeInfo", HOST, ANSWERED),
        ApiCall("HcclTaskUnRegister", HOST, UNKNOWN),
    ],
    "hccl/hccl_rank_graph.h": [
        ApiCall("CommLinkInit", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetLayers", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetRanksByLayer", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetRankSizeByLayer", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetInstSizeListByLayer", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetTopoTypeByLayer", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetLinks", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetEndpointInfo", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetTopoInstsByLayer", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetTopoType", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetRanksByTopoInst", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetEndpointNum", HOST, ANSWERED),
        ApiCall("HcclRankGraphGetEndpointDesc", HOST, ANSWERED),
        ApiCall("HcclGetHeterogMode", HOST, ANSWERED),
    ],
    "hccl/hccl_launch.h": [
        ApiCall("HcclAicpuKernelLaunch", HOST, UNKNOWN),
        ApiCall("HcclKernelLaunchCfgInit", HOST, ANSWERED),
        ApiCall("HcclOpDescInit", HOST, ANSWERED),
    ],
    "hccl/hccl_diag.h": [
        ApiCall("HcclDfxRegOpInfoByCommId", BOTH, ANSWERED),
        ApiCall("HcclProfilingReportOp", HOST, UNKNOWN),
        ApiCall("HcclReportAicpuKernel", HOST, UNKNOWN),
        ApiCall("HcommGetProfilingSysCycleTime", HOST, UNKNOWN),
    ],
    "hccl/hccl_sym_win.h": [ApiCall("HcclSymWinGetPeerPointer", BOTH, UNKNOWN)],
    "hcomm/hcomm_res_defs.h": [
        ApiCall("EndpointDescInit", BOTH, ANSWERED),
        ApiCall("ThreadConfigInit", BOTH, ANSWERED),
    ],
    "hcomm/hcomm_primitives.h": [
        ApiCall("HcommLocalCopyOnThread", BOTH, RECORDED),
        ApiCall("HcommLocalReduceOnThread", BOTH, RECORDED),
        ApiCall("HcommWriteOnThread", BOTH, RECORDED),
        ApiCall("HcommReadOnThread", BOTH, RECORDED),
        ApiCall("HcommWriteReduceOnThread", BOTH, RECORDED),
        ApiCall("HcommReadReduceOnThread", BOTH, RECORDED),
        ApiCall("HcommWriteWithNotifyOnThread", BOTH, RECORDED),
        ApiCall("HcommWriteReduceWithNotifyOnThread", BOTH, RECORDED),
        ApiCall("HcommBatchTransferOnThread", BOTH, RECORDED),
        ApiCall("HcommChannelNotifyRecordOnThread", BOTH, RECORDED),
        ApiCall("HcommChannelNotifyWaitOnThread", BOTH, RECORDED),
        ApiCall("HcommThreadNotifyRecordOnThread", BOTH, RECORDED),
        ApiCall("HcommThreadNotifyWaitOnThread", BOTH, RECORDED),
        ApiCall("HcommAclrtNotifyRecordOnThread", BOTH, RECORDED),
        ApiCall("HcommAclrtNotifyWaitOnThread", BOTH, RECORDED),
        ApiCall("HcommChannelNotifyWaitOnThreadWithDefaultTimeout", BOTH, RECORDED),
        ApiCall("HcommThreadNotifyWaitOnThreadWithDefaultTimeout", BOTH, RECORDED),
        ApiCall("HcommChannelFenceOnThread", BOTH, ANSWERED),
        ApiCall("HcommChannelDrainOnThread", BOTH, ANSWERED),
        ApiCall("HcommFenceOnThread", HOST, ANSWERED),
        ApiCall("HcommBatchModeStart", BOTH, ANSWERED),
        ApiCall("HcommBatchModeEnd", BOTH, ANSWERED),
        ApiCall("HcommAcquireComm", BOTH, ANSWERED),
        ApiCall("HcommReleaseComm", BOTH, ANSWERED),
        ApiCall("HcommSetNotifyWaitTimeOut", BOTH, ANSWERED),
        ApiCall("HcommThreadResAcquireTimeOut", BOTH, ANSWERED),
        ApiCall("HcommWriteNbiOnThread", HOST_ENGINE, UNKNOWN),
        ApiCall("HcommReadNbiOnThread", HOST_ENGINE, UNKNOWN),
        ApiCall("HcommWriteWithNotifyNbiOnThread", HOST_ENGINE, UNKNOWN),
        ApiCall("HcommWriteNbi", HOST_ENGINE, UNKNOWN),
        ApiCall("HcommReadNbi", HOST_ENGINE, UNKNOWN),
        ApiCall("HcommWriteWithNotifyNbi", HOST_ENGINE, UNKNOWN),
        ApiCall("HcommChannelNotifyRecord", HOST_ENGINE, UNKNOWN),
        ApiCall("HcommChannelNotifyWait", HOST_ENGINE, UNKNOWN),
        ApiCall("HcommChannelFence", HOST_ENGINE, UNKNOWN),
        ApiCall("HcommAicpuTsTaskCacheClear", BOTH, UNKNOWN),
        ApiCall("HcommAicpuTsTaskCacheEnd", BOTH, UNKNOWN),
        ApiCall("HcommAicpuTsTaskCacheExecute", BOTH, UNKNOWN),
        ApiCall("HcommAicpuTsTaskCacheLookup", BOTH, UNKNOWN),
        ApiCall("HcommAicpuTsTaskCacheStart", BOTH, UNKNOWN),
    ],
    "hcomm/hcomm_primitives_expt.h": [ApiCall("HcommThreadJoin", BOTH, RECORDED)],
    "hccl/hccl_ccu_res.h": [
        ApiCall("HcclCommQueryCcuIns", HOST, ANSWERED),
        ApiCall("HcclCommQueryAssignedCcuIns", HOST, ANSWERED),
        ApiCall("HcclCommAssignCcuIns", HOST, ANSWERED),
    ],
    "ccu/ccu_launch.h": [
        ApiCall("HcommCcuKernelRegisterStart", HOST, ANSWERED),
        ApiCall("HcommCcuKernelRegisterEnd", HOST, ANSWERED),
        ApiCall("HcommCcuGetTaskArgsNum", HOST, ANSWERED),
        ApiCall("HcommCcuKernelRegister", HOST, RECORDED),
        ApiCall("HcommCcuKernelLaunch", HOST, RECORDED),
    ],
    "ccu/ccu_res.h": [
        ApiCall("HcommCcuGetMemToken", HOST, ANSWERED),
        ApiCall("HcommCcuInsResDescCreate", HOST, ANSWERED),
        ApiCall("HcommCcuInsResDescSetNum", HOST, ANSWERED),
        ApiCall("HcommCcuInsResDescDestroy", HOST, ANSWERED),
        ApiCall("HcommCcuQueryRemainResDesc", HOST, ANSWERED),
        ApiCall("HcommCcuInsCreate", HOST, ANSWERED),
        ApiCall("HcommCcuInsCreateDefault", HOST, ANSWERED),
        ApiCall("HcommCcuInsDestroy", HOST, ANSWERED),
        ApiCall("HcommCcuInsResDescQueryNum", HOST, UNKNOWN),
        ApiCall("HcommCcuInsResDescQueryDieId", HOST, UNKNOWN),
        ApiCall("HcommCcuInsQueryResDesc", HOST, UNKNOWN),
        ApiCall("HcommCcuKernelQueryResReq", HOST, UNKNOWN),
        ApiCall("HcommCcuVariableAlloc", HOST, UNKNOWN),
        ApiCall("HcommCcuEventAlloc", HOST, UNKNOWN),
        ApiCall("HcommCcuEventGetAddr", HOST, UNKNOWN),
        ApiCall("HcommCcuVariableGetAddr", HOST, UNKNOWN),
    ],
    "ccu/ccu_primitives.hpp": [
        ApiCall("ccu::LoadArg", CCU, RECORDED),
        ApiCall("ccu::GetResByChannel", CCU, RECORDED),
        ApiCall("ccu::WriteVariableWithNotify", CCU, RECORDED),
        ApiCall("ccu::NotifyRecord", CCU, RECORDED),
        ApiCall("ccu::NotifyWait", CCU, RECORDED),
        ApiCall("ccu::EventRecord", CCU, RECORDED),
        ApiCall("ccu::EventWait", CCU, RECORDED),
        ApiCall("ccu::LocalCopy", CCU, RECORDED),
        ApiCall("ccu::LocalReduce", CCU, RECORDED),
        ApiCall("ccu::Read", CCU, RECORDED),
        ApiCall("ccu::Write", CCU, RECORDED),
        ApiCall("ccu::ReadReduce", CCU, RECORDED),
        ApiCall("ccu::WriteReduce", CCU, RECORDED),
        ApiCall("ccu::Store", CCU, RECORDED),
        ApiCall("ccu::Load", CCU, UNKNOWN),
    ],
    NO_HEADER: [ApiCall("HcommChannelGetNotifyNum", BOTH, ANSWERED)],
    "securec.h": [
        ApiCall("memcpy_s", BOTH, ANSWERED),
        ApiCall("memmove_s", BOTH, ANSWERED),
        ApiCall("memset_s", BOTH, ANSWERED),
        ApiCall("strcpy_s", BOTH, ANSWERED),
        ApiCall("strncpy_s", BOTH, ANSWERED),
        ApiCall("strcat_s", BOTH, ANSWERED),
        ApiCall("sprintf_s", BOTH, ANSWERED),
        ApiCall("snprintf_s", BOTH, ANSWERED),
        ApiCall("vsnprintf_s", BOTH, ANSWERED),
    ],
}


def stubs() -> str:
    """C++ that defines the unknown calls. None reads its arguments, so one signature serves for all."""
    lines = ['#include "report.h"', '#include "sides.h"']
    for call in (call for calls in CALLS.values() for call in calls if call.handling == UNKNOWN and call.side != CCU):
        body = "return hcclcheck::OnlyOnHost" if call.side == HOST_ENGINE else "hcclcheck::NotRecorded"
        lines.append(f'extern "C" int {call.name}() {{ {body}("{call.name}"); }}')
    return "\n".join([*lines, ""])
