#include <ccu/ccu_launch.h>
#include <ccu/ccu_res.h>
#include <hccl/hccl_ccu_res.h>

#include "c_calls.h"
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

// Each branch and each turn signals, so a wrong sum or condition changes the tasks.
// Tasks: write/8 post wait copy/8 post wait post wait post wait post wait post wait
SCENE(ccu_control_by_c_calls) {
    const ChannelHandle channel = call.Channel(COMM_ENGINE_CCU);
    LaunchCcu(call, [=](ccu::Variable) {
        enum { EQUAL, NOT_EQUAL };
        Handle four, slot, sum, event;
        CcuVariableAlloc(&four), CcuBlockVariableAlloc(&sum, 1), CcuEventAlloc(&event);
        CcuLoadArg(four, 0);
        CcuVariableCreateByChannel(channel, 0, &slot);
        CcuWriteVariableWithNotify(channel, four, 0, 0, 1);
        CcuNotifyWait(channel, 0, 1);
        CcuVariableAssignVar(sum, slot);
        CcuIfBegin(sum, 4, NOT_EQUAL, ""), _CcuIfStackPush("");
        CcuEventRecord(event, 2);
        CcuFlushPendingIfs(), _CcuIfStackMarkBodyDone();
        CcuIfElse(_CcuIfStackPopForElse());
        CcuNotifyRecord(channel, 1, 1), CcuNotifyWait(channel, 1, 1);
        CcuIfEnd("");
        // Two turns: 4, 8, 12.
        assert(_CcuDoWhileStackPopForWhile() == nullptr);
        CcuWhileBegin(sum, 12, NOT_EQUAL, "");
        CcuEventRecord(event, 1), CcuEventWait(event, 1), CcuVariableAddVarToVar(sum, sum, four);
        CcuWhileEnd("");
        // Two turns: 0, 4, 8.
        CcuVariableAssignImm(sum, 0);
        CcuDoWhileBegin("do");
        CcuLocalNotifyRecord("tag", 1), CcuLocalNotifyWait("tag", 1), CcuVariableAddVarToVar(sum, sum, four);
        _CcuDoWhileStackPush("do");
        CcuDoWhileEnd(sum, 4, EQUAL, _CcuDoWhileStackPopForWhile());
    });
}

// Tasks: write/8 post wait copy/8 nop nop nop nop nop nop nop nop nop nop nop copy/8 copy/16 nop nop |
// copy/4 copy/4 copy/4 reduce/4 reduce/4 read/4 read/4 read_reduce/4 write/4 write/4 write_reduce/4 |
// nop nop wait nop | copy/4 post
SCENE(ccu_transfers_by_c_calls) {
    const ChannelHandle channel = call.Channel(COMM_ENGINE_CCU);
    void *peersCcl;
    uint64_t bytes, token = 0;
    OK(HcclChannelGetHcclBuffer(call.comm, channel, &peersCcl, &bytes));
    OK(HcommCcuGetMemToken(reinterpret_cast<uint64_t>(call.ccl), 16, &token));
    LaunchCcu(call, [&](ccu::Variable given) {
        const Handle four = given.handle;
        const auto fp32 = HCCL_DATA_TYPE_FP32;
        const auto sum = HCCL_REDUCE_SUM;
        Handle first, second, far, zero, address, tokens[3], buffers[2], spare, event, farToken;
        CcuLocalAddrAlloc(&first, &address, &tokens[0]);
        CcuLocalAddrAlloc(&second, &address, &tokens[1]);
        CcuRemoteAddrAlloc(&far, &address, &tokens[2]);
        CcuAddressAlloc(&zero), CcuBlockBufferAlloc(buffers, 2), CcuBufferAlloc(&spare), CcuBlockEventAlloc(&event, 1);
        CcuVariableAssignImm(tokens[0], token), CcuVariableAssignImm(tokens[1], token);
        CcuVariableCreateByChannel(channel, 0, &farToken);
        CcuWriteVariableWithNotify(channel, tokens[0], 0, 0, 1), CcuNotifyWait(channel, 0, 1);
        CcuVariableAssignVar(tokens[2], farToken);
        CcuAddressAssignImm(first, reinterpret_cast<uint64_t>(call.ccl));
        CcuAddressAssignImm(far, reinterpret_cast<uint64_t>(peersCcl));
        CcuAddressAssignVar(zero, four), CcuAddressAssignAddr(second, first), CcuAddressAddAssignVar(second, four);
        CcuAddressAddAddrToAddr(second, second, zero), CcuAddressAddVarToAddr(second, second, four);
        CcuLocalCopyMemToMem(second, first, four, event, 0);
        CcuLocalCopyMemToBuffer(buffers[0], first, four, event, 0);
        CcuLocalCopyBufferToMem(second, spare, four, event, 0);
        CcuLocalMemReduce(second, first, four, fp32, sum, event, 0);
        CcuLocalBufferReduce(buffers, 2, fp32, fp32, sum, four, event, 0);
        CcuReadMemToMem(channel, first, far, four, event, 0);
        CcuReadMemToBuffer(channel, spare, far, four, event, 0);
        CcuReadMemToMemReduce(channel, first, far, four, fp32, sum, event, 0);
        CcuWriteMemToMem(channel, far, first, four, event, 0);
        CcuWriteBufferToMem(channel, far, spare, four, event, 0);
        CcuWriteMemToMemReduce(channel, far, first, four, fp32, sum, event, 0);
        CcuStoreVar(reinterpret_cast<uint64_t>(call.ccl), four, 1), CcuStoreVarToVarAddr(second, four, 2);

        // One loop of one turn. The kernel's end closes its group.
        Handle loop, group, words[3];
        CcuBlockVariableAlloc(words, 3);
        CcuVariableAssignImm(words[0], 1), CcuVariableAssignImm(words[1], 1ULL << 41),
            CcuVariableAssignImm(words[2], 0);
        CcuLoopCreate(&loop), _CcuLoopBodyEnter(loop);
        CcuLocalCopyMemToMem(second, first, four, event, 1), CcuEventWait(event, 1);
        _CcuLoopBodyExit(loop);
        CcuLoopGroupCreateFromVar(&group, 1, words[1], words[2]);
        CcuLoopGroupAddLoopFromVar(group, loop, words[0]);
    });
}
