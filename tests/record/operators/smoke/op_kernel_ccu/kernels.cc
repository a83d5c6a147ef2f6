#include <ccu/ccu_launch.h>
#include <ccu/ccu_res.h>
#include <hccl/hccl_ccu_res.h>

#include "smoke.h"

namespace ccu = AscendC::ccu;

// Registers the body as a kernel, and launches it with the number 4 as its argument.
static void LaunchCcu(Call &call, std::function<void(ccu::Variable four)> body) {
    const auto function = +[](CcuKernelArg given) {
        ccu::Variable four;
        ccu::LoadArg(four, 0);
        (*static_cast<decltype(body) *>(given))(four);
        return CCU_SUCCESS;
    };
    const void *argument = &body;
    const uint64_t four = 4;
    CcuInsHandle instance;
    CcuKernelHandle kernel;
    uint32_t n;
    OK(HcclCommQueryCcuIns(call.comm, &instance, &n));
    OK(HcommCcuKernelRegisterStart(instance));
    OK(HcommCcuKernelRegister(instance, 1, "smoke", reinterpret_cast<void *>(function), &argument, 1, &kernel));
    OK(HcommCcuKernelRegisterEnd(instance));
    assert(HcommCcuGetTaskArgsNum(kernel, &n) == 0 && n == 1);
    OK(HcommCcuKernelLaunch(call.host, kernel, &four, 1));
}

// Tasks: none
SCENE(ccu_instances) {
    HcommCcuResDescHandle description;
    CcuInsHandle made, byDefault, assigned;
    uint32_t die = 1, n;
    OK(HcommCcuInsResDescCreate(die, &description));
    OK(HcommCcuQueryRemainResDesc(description));
    OK(HcommCcuInsResDescSetNum(description, HcommCcuResType{}, 1));
    OK(HcommCcuInsCreate(&description, 1, &made));
    OK(HcommCcuInsResDescDestroy(description));
    OK(HcclCommAssignCcuIns(call.comm, made));
    assert(HcclCommQueryAssignedCcuIns(call.comm, &assigned, &n) == 0 && n == 1 && assigned == made);
    OK(HcommCcuInsCreateDefault(&die, 1, &byDefault));
    OK(HcommCcuInsDestroy(byDefault));
}

// Tasks: write/8 post wait copy/8 post wait post wait
SCENE(ccu_signals) {
    const ChannelHandle channel = call.Channel(COMM_ENGINE_CCU);
    LaunchCcu(call, [=](ccu::Variable four) {
        ccu::Event event;
        ccu::WriteVariableWithNotify(channel, four, 0, 0);
        ccu::NotifyWait(channel, 0);
        ccu::Variable received = ccu::GetResByChannel<ccu::Variable>(channel, 0);
        CCU_IF(received == 4) {
            ccu::NotifyRecord(channel, 1);
            ccu::NotifyWait(channel, 1);
        }
        ccu::EventRecord(event);
        ccu::EventWait(event);
    });
}

// Tasks: nop nop nop nop nop nop copy/8 | copy/4 post reduce/4 post read/4 post write/4 post
// read_reduce/4 post write_reduce/4 post
SCENE(ccu_transfers) {
    const ChannelHandle channel = call.Channel(COMM_ENGINE_CCU);
    void *peersCcl;
    uint64_t bytes, token = 0;
    OK(HcclChannelGetHcclBuffer(call.comm, channel, &peersCcl, &bytes));
    assert(HcommCcuGetMemToken(reinterpret_cast<uint64_t>(call.ccl), 16, &token) == 0 && token != 0);
    LaunchCcu(call, [&](ccu::Variable four) {
        ccu::Event done;
        ccu::LocalAddr first, second;
        ccu::RemoteAddr far;
        first.addr = reinterpret_cast<uint64_t>(call.ccl);
        second.addr = reinterpret_cast<uint64_t>(call.ccl + 4);
        far.addr = reinterpret_cast<uint64_t>(peersCcl);
        first.token = token;
        second.token = token;
        far.token = token;
        ccu::LocalCopy(first, second, four, done, 1);
        ccu::LocalReduce(first, second, four, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, done, 2);
        ccu::Read(channel, first, far, four, done, 4);
        ccu::Write(channel, far, first, four, done, 8);
        ccu::ReadReduce(channel, first, far, four, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, done, 16);
        ccu::WriteReduce(channel, far, first, four, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, done, 32);
        ccu::Store(reinterpret_cast<uint64_t>(call.ccl + 8), four);
    });
}

// Tasks: inconclusive
SCENE(ccu_load) {
    LaunchCcu(call, [&](ccu::Variable four) { ccu::Load(reinterpret_cast<uint64_t>(call.ccl), four); });
}
