// The C calls behind the CCU classes, for a library that brings classes of its own and declares these itself.
#include <utility>
#include <vector>

#include "ccu_program.h"

using namespace hcclcheck_ccu;

namespace {

enum Condition { EQUAL, NOT_EQUAL };

// The label of the CCU_DO that has just ended.
const char *endedDo = nullptr;
// By the handle of a loop.
std::vector<Handle> bodies;

CcuResult Allocate(Kind kind, Handle *handles, uint32_t n) {
    for (uint32_t at = 0; at < n; at++) {
        handles[at] = New(kind);
    }
    return CCU_SUCCESS;
}

CcuResult AllocatePair(Handle *pair, Handle *address, Handle *token) {
    *pair = *address = New(Kind::address);
    *token = New(Kind::variable);
    PairWithToken(*address, *token);
    return CCU_SUCCESS;
}

Test TestOf(Handle variable, uint64_t value, int condition) {
    if (condition != EQUAL && condition != NOT_EQUAL) {
        NotModelled("a CCU condition other than == and !=");
    }
    return {variable, condition == EQUAL, value};
}

}  // namespace

extern "C" {

CcuResult CcuVariableAlloc(Handle *handle) { return Allocate(Kind::variable, handle, 1); }

CcuResult CcuAddressAlloc(Handle *handle) { return Allocate(Kind::address, handle, 1); }

CcuResult CcuEventAlloc(Handle *handle) { return Allocate(Kind::event, handle, 1); }

CcuResult CcuBufferAlloc(Handle *handle) { return Allocate(Kind::buffer, handle, 1); }

CcuResult CcuBlockVariableAlloc(Handle *handles, uint32_t n) { return Allocate(Kind::variable, handles, n); }

CcuResult CcuBlockEventAlloc(Handle *handles, uint32_t n) { return Allocate(Kind::event, handles, n); }

CcuResult CcuBlockBufferAlloc(Handle *handles, uint32_t n) { return Allocate(Kind::buffer, handles, n); }

CcuResult CcuLocalAddrAlloc(Handle *pair, Handle *address, Handle *token) { return AllocatePair(pair, address, token); }

CcuResult CcuRemoteAddrAlloc(Handle *pair, Handle *address, Handle *token) {
    return AllocatePair(pair, address, token);
}

CcuResult CcuVariableCreateByChannel(ChannelHandle channel, uint32_t slot, Handle *handle) {
    *handle = Slot(channel, slot);
    return CCU_SUCCESS;
}

CcuResult CcuVariableAssignImm(Handle dst, uint64_t value) { return Assign(dst, Constant(value)); }

CcuResult CcuAddressAssignImm(Handle dst, uint64_t value) { return Assign(dst, Constant(value)); }

CcuResult CcuVariableAssignVar(Handle dst, Handle src) { return Assign(dst, src); }

CcuResult CcuAddressAssignAddr(Handle dst, Handle src) { return Assign(dst, src); }

CcuResult CcuAddressAssignVar(Handle dst, Handle src) { return Assign(dst, src); }

CcuResult CcuVariableAddVarToVar(Handle dst, Handle left, Handle right) { return Add(dst, left, right); }

CcuResult CcuAddressAddVarToAddr(Handle dst, Handle left, Handle right) { return Add(dst, left, right); }

CcuResult CcuAddressAddAddrToAddr(Handle dst, Handle left, Handle right) { return Add(dst, left, right); }

CcuResult CcuAddressAddAssignVar(Handle dst, Handle step) { return Add(dst, dst, step); }

CcuResult CcuLoadArg(Handle variable, uint32_t id) { return LoadArg(variable, id); }

CcuResult CcuStoreVar(uint64_t address, Handle, uint32_t n) { return Store(Constant(address), n); }

CcuResult CcuStoreVarToVarAddr(Handle address, Handle, uint32_t n) { return Store(address, n); }

CcuResult CcuEventRecord(Handle event, uint16_t mask) { return EventSignal(true, event, mask); }

CcuResult CcuNotifyRecord(ChannelHandle channel, uint32_t index, uint16_t mask) {
    return ChannelSignal(true, channel, index, mask);
}

CcuResult CcuLocalNotifyRecord(const char *tag, uint16_t mask) { return TagSignal(true, tag, mask); }

CcuResult CcuEventWait(Handle event, uint16_t mask) { return EventSignal(false, event, mask); }

CcuResult CcuNotifyWait(ChannelHandle channel, uint32_t index, uint16_t mask) {
    return ChannelSignal(false, channel, index, mask);
}

CcuResult CcuLocalNotifyWait(const char *tag, uint16_t mask) { return TagSignal(false, tag, mask); }

CcuResult CcuWriteVariableWithNotify(ChannelHandle channel, Handle variable, uint32_t slot, uint32_t index,
                                     uint16_t mask) {
    return SendVariable(channel, variable, slot, index, mask);
}

CcuResult CcuLocalCopyMemToMem(Handle dst, Handle src, Handle length, Handle event, uint16_t mask) {
    return Transfer("ccu::LocalCopy", "copy", nullptr, dst, src, length, nullptr, {event, mask});
}

CcuResult CcuLocalCopyMemToBuffer(Handle dst, Handle src, Handle length, Handle event, uint16_t mask) {
    return Transfer("ccu::LocalCopy", "copy", nullptr, dst, src, length, nullptr, {event, mask});
}

CcuResult CcuLocalCopyBufferToMem(Handle dst, Handle src, Handle length, Handle event, uint16_t mask) {
    return Transfer("ccu::LocalCopy", "copy", nullptr, dst, src, length, nullptr, {event, mask});
}

CcuResult CcuLocalMemReduce(Handle dst, Handle src, Handle length, HcclDataType type, HcclReduceOp op, Handle event,
                            uint16_t mask) {
    const Reduction reduction = {type, op};
    return Transfer("ccu::LocalReduce", "reduce", nullptr, dst, src, length, &reduction, {event, mask});
}

CcuResult CcuLocalBufferReduce(Handle *buffers, uint32_t n, HcclDataType type, HcclDataType resultType, HcclReduceOp op,
                               Handle length, Handle event, uint16_t mask) {
    return ReduceBuffers(buffers, n, resultType, {type, op}, length, {event, mask});
}

CcuResult CcuReadMemToMem(ChannelHandle channel, Handle dst, Handle src, Handle length, Handle event, uint16_t mask) {
    return Transfer("ccu::Read", "read", &channel, dst, src, length, nullptr, {event, mask});
}

CcuResult CcuReadMemToBuffer(ChannelHandle channel, Handle dst, Handle src, Handle length, Handle event,
                             uint16_t mask) {
    return Transfer("ccu::Read", "read", &channel, dst, src, length, nullptr, {event, mask});
}

CcuResult CcuReadMemToMemReduce(ChannelHandle channel, Handle dst, Handle src, Handle length, HcclDataType type,
                                HcclReduceOp op, Handle event, uint16_t mask) {
    const Reduction reduction = {type, op};
    return Transfer("ccu::ReadReduce", "read_reduce", &channel, dst, src, length, &reduction, {event, mask});
}

CcuResult CcuWriteMemToMem(ChannelHandle channel, Handle dst, Handle src, Handle length, Handle event, uint16_t mask) {
    return Transfer("ccu::Write", "write", &channel, dst, src, length, nullptr, {event, mask});
}

CcuResult CcuWriteBufferToMem(ChannelHandle channel, Handle dst, Handle src, Handle length, Handle event,
                              uint16_t mask) {
    return Transfer("ccu::Write", "write", &channel, dst, src, length, nullptr, {event, mask});
}

CcuResult CcuWriteMemToMemReduce(ChannelHandle channel, Handle dst, Handle src, Handle length, HcclDataType type,
                                 HcclReduceOp op, Handle event, uint16_t mask) {
    const Reduction reduction = {type, op};
    return Transfer("ccu::WriteReduce", "write_reduce", &channel, dst, src, length, &reduction, {event, mask});
}

CcuResult CcuIfBegin(Handle variable, uint64_t value, int condition, const char *) {
    return Open(Block::ifTrue, TestOf(variable, value, condition));
}

CcuResult CcuFlushPendingIfs() { return CCU_SUCCESS; }

void _CcuIfStackPush(const char *) {}

void _CcuIfStackMarkBodyDone() { Close(); }

const char *_CcuIfStackPopForElse() { return "if"; }

CcuResult CcuIfElse(const char *) { return Open(Block::otherwise, {}); }

CcuResult CcuIfEnd(const char *) { return Close(); }

CcuResult CcuWhileBegin(Handle variable, uint64_t value, int condition, const char *) {
    return Open(Block::whileTrue, TestOf(variable, value, condition));
}

CcuResult CcuWhileEnd(const char *) { return Close(); }

CcuResult CcuDoWhileBegin(const char *) { return Open(Block::doFirst, {}); }

void _CcuDoWhileStackPush(const char *label) {
    Close();
    endedDo = label;
}

const char *_CcuDoWhileStackPopForWhile() { return std::exchange(endedDo, nullptr); }

CcuResult CcuDoWhileEnd(Handle variable, uint64_t value, int condition, const char *) {
    Open(Block::whileTrue, TestOf(variable, value, condition));
    return Close();
}

CcuResult CcuLoopCreate(Handle *loop) {
    *loop = bodies.size();
    bodies.emplace_back();
    return CCU_SUCCESS;
}

CcuResult _CcuLoopBodyEnter(Handle loop) {
    bodies.at(loop) = OpenBody();
    return CCU_SUCCESS;
}

CcuResult _CcuLoopBodyExit(Handle) { return CloseBody(); }

CcuResult CcuLoopGroupCreateFromVar(Handle *group, uint32_t maxLoops, Handle parallel, Handle offsets) {
    *group = 0;
    StartGroup(parallel, offsets, maxLoops);
    return CCU_SUCCESS;
}

CcuResult CcuLoopGroupAddLoopFromVar(Handle, Handle loop, Handle word) {
    AddToGroup({word, bodies.at(loop)});
    return CCU_SUCCESS;
}
}
