// As a library declares them that has CCU classes of its own.
#pragma once

#include "smoke.h"

using Handle = uint64_t;

extern "C" {
CcuResult CcuVariableAlloc(Handle *handle);
CcuResult CcuAddressAlloc(Handle *handle);
CcuResult CcuEventAlloc(Handle *handle);
CcuResult CcuBufferAlloc(Handle *handle);
CcuResult CcuBlockVariableAlloc(Handle *handles, uint32_t n);
CcuResult CcuBlockEventAlloc(Handle *handles, uint32_t n);
CcuResult CcuBlockBufferAlloc(Handle *handles, uint32_t n);
CcuResult CcuLocalAddrAlloc(Handle *pair, Handle *address, Handle *token);
CcuResult CcuRemoteAddrAlloc(Handle *pair, Handle *address, Handle *token);
CcuResult CcuVariableCreateByChannel(ChannelHandle channel, uint32_t slot, Handle *handle);
CcuResult CcuVariableAssignImm(Handle dst, uint64_t value);
CcuResult CcuAddressAssignImm(Handle dst, uint64_t value);
CcuResult CcuVariableAssignVar(Handle dst, Handle src);
CcuResult CcuAddressAssignAddr(Handle dst, Handle src);
CcuResult CcuAddressAssignVar(Handle dst, Handle src);
CcuResult CcuVariableAddVarToVar(Handle dst, Handle left, Handle right);
CcuResult CcuAddressAddVarToAddr(Handle dst, Handle left, Handle right);
CcuResult CcuAddressAddAddrToAddr(Handle dst, Handle left, Handle right);
CcuResult CcuAddressAddAssignVar(Handle dst, Handle step);
CcuResult CcuLoadArg(Handle variable, uint32_t id);
CcuResult CcuStoreVar(uint64_t address, Handle, uint32_t n);
CcuResult CcuStoreVarToVarAddr(Handle address, Handle, uint32_t n);
CcuResult CcuEventRecord(Handle event, uint16_t mask);
CcuResult CcuNotifyRecord(ChannelHandle channel, uint32_t index, uint16_t mask);
CcuResult CcuLocalNotifyRecord(const char *tag, uint16_t mask);
CcuResult CcuEventWait(Handle event, uint16_t mask);
CcuResult CcuNotifyWait(ChannelHandle channel, uint32_t index, uint16_t mask);
CcuResult CcuLocalNotifyWait(const char *tag, uint16_t mask);
CcuResult CcuWriteVariableWithNotify(ChannelHandle channel, Handle variable, uint32_t slot, uint32_t index,
                                     uint16_t mask);
CcuResult CcuLocalCopyMemToMem(Handle dst, Handle src, Handle length, Handle event, uint16_t mask);
CcuResult CcuLocalCopyMemToBuffer(Handle dst, Handle src, Handle length, Handle event, uint16_t mask);
CcuResult CcuLocalCopyBufferToMem(Handle dst, Handle src, Handle length, Handle event, uint16_t mask);
CcuResult CcuLocalMemReduce(Handle dst, Handle src, Handle length, HcclDataType type, HcclReduceOp op, Handle event,
                            uint16_t mask);
CcuResult CcuLocalBufferReduce(Handle *buffers, uint32_t n, HcclDataType type, HcclDataType resultType, HcclReduceOp op,
                               Handle length, Handle event, uint16_t mask);
CcuResult CcuReadMemToMem(ChannelHandle channel, Handle dst, Handle src, Handle length, Handle event, uint16_t mask);
CcuResult CcuReadMemToBuffer(ChannelHandle channel, Handle dst, Handle src, Handle length, Handle event, uint16_t mask);
CcuResult CcuReadMemToMemReduce(ChannelHandle channel, Handle dst, Handle src, Handle length, HcclDataType type,
                                HcclReduceOp op, Handle event, uint16_t mask);
CcuResult CcuWriteMemToMem(ChannelHandle channel, Handle dst, Handle src, Handle length, Handle event, uint16_t mask);
CcuResult CcuWriteBufferToMem(ChannelHandle channel, Handle dst, Handle src, Handle length, Handle event,
                              uint16_t mask);
CcuResult CcuWriteMemToMemReduce(ChannelHandle channel, Handle dst, Handle src, Handle length, HcclDataType type,
                                 HcclReduceOp op, Handle event, uint16_t mask);
CcuResult CcuIfBegin(Handle variable, uint64_t value, int condition, const char *);
CcuResult CcuFlushPendingIfs();
void _CcuIfStackPush(const char *);
void _CcuIfStackMarkBodyDone();
const char *_CcuIfStackPopForElse();
CcuResult CcuIfElse(const char *);
CcuResult CcuIfEnd(const char *);
CcuResult CcuWhileBegin(Handle variable, uint64_t value, int condition, const char *);
CcuResult CcuWhileEnd(const char *);
CcuResult CcuDoWhileBegin(const char *);
void _CcuDoWhileStackPush(const char *label);
const char *_CcuDoWhileStackPopForWhile();
CcuResult CcuDoWhileEnd(Handle variable, uint64_t value, int condition, const char *);
CcuResult CcuLoopCreate(Handle *loop);
CcuResult _CcuLoopBodyEnter(Handle loop);
CcuResult _CcuLoopBodyExit(Handle);
CcuResult CcuLoopGroupCreateFromVar(Handle *group, uint32_t maxLoops, Handle parallel, Handle offsets);
CcuResult CcuLoopGroupAddLoopFromVar(Handle, Handle loop, Handle word);
}
