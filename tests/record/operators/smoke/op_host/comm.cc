#include <hccl/hccl_diag.h>

#include "smoke.h"

// Tasks: none
SCENE(communicator) {
    // The entry has asked for these.
    assert(call.ranks == 2 && call.rank < 2 && call.ccl != nullptr);
    char name[COMM_NAME_MAX_LENGTH] = {};
    HcclCommStatus status;
    HcclDfxOpInfo info = {};
    OK(HcclGetCommName(call.comm, name));
    OK(HcclCommGetStatus(name, &status));
    OK(HcclDfxRegOpInfoByCommId(name, &info));
    assert(name[0] != '\0' && status == HCCL_COMM_STATUS_READY);
    assert(std::string(HcclGetErrorString(HCCL_E_PARA)) == "HCCL_E_PARA");
}

// Tasks: none
SCENE(contexts) {
    void *made, *got;
    uint64_t bytes;
    OK(HcclEngineCtxCreate(call.comm, "tag", COMM_ENGINE_CPU, 8, &made));
    OK(HcclEngineCtxCopy(call.comm, COMM_ENGINE_CPU, "tag", "abc", 4, 2));
    OK(HcclEngineCtxGet(call.comm, "tag", COMM_ENGINE_CPU, &got, &bytes));
    assert(got == made && bytes == 8 && static_cast<char *>(got)[3] == 'b');
    OK(HcclEngineCtxDestroy(call.comm, "tag", COMM_ENGINE_CPU));
    assert(HcclEngineCtxGet(call.comm, "tag", COMM_ENGINE_CPU, &got, &bytes) == HCCL_E_NOT_FOUND);
}

// Tasks: none
SCENE(offers) {
    const CommMem memory = {COMM_MEM_TYPE_DEVICE, call.input, 8 + call.rank};
    HcclMemHandle offer;
    OK(HcclCommMemReg(call.comm, "input", &memory, &offer));
    const ChannelHandle channel = call.Channel(COMM_ENGINE_AICPU, 1, offer);
    uint32_t n;
    CommMem *memories;
    char **tags;
    OK(HcclChannelGetRemoteMems(call.comm, channel, &n, &memories, &tags));
    assert(n == 2 && std::string(tags[1]) == "input" && memories[1].size == 9 - call.rank);
}

// Tasks: none
SCENE(settings) {
    HcclOpExpansionMode mode;
    char algorithm[HCCL_COMM_ALGO_MAX_LENGTH] = "x";
    OK(HcclConfigGetInfo(call.comm, HCCL_CONFIG_TYPE_OP_EXPANSION_MODE, sizeof(mode), &mode));
    OK(HcclConfigGetInfo(call.comm, HCCL_CONFIG_TYPE_HCCL_ALGO, sizeof(algorithm), algorithm));
    assert(mode == HCCL_OP_EXPANSION_MODE_AI_CPU && algorithm[0] == '\0');
}

extern "C" HcommResult HcommChannelGetNotifyNum(ChannelHandle, uint32_t *);

// Tasks: none
SCENE(exchange_info) {
    uint32_t mine = call.rank + 10, theirs = 0, bytes = 0, notifies = 0;
    OK(HcclCommAddExchangeInfo(call.comm, &mine, 4));
    call.Channel(COMM_ENGINE_AICPU, 2);
    assert(HcclCommGetExchangeInfo(call.comm, call.rank ^ 1, 4, &theirs, &bytes) == 0 && bytes == 4);
    assert(theirs == 11 - call.rank);
    OK(HcclCommAddExchangeInfo(call.comm, &mine, 4));
    OK(HcclCommResetExchangeInfo(call.comm));
    assert(HcommChannelGetNotifyNum(call.Channel(COMM_ENGINE_AICPU, 3), &notifies) == 0 && notifies == 2);
    assert(HcclCommGetExchangeInfo(call.comm, call.rank ^ 1, 4, &theirs, &bytes) == 0 && bytes == 0);
}
