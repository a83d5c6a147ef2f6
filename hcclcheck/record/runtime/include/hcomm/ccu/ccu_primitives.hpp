// The instructions of a CCU kernel. Every transfer is asynchronous, and its length is in bytes.
#pragma once

#include "ccu_address.hpp"
#include "ccu_array.hpp"
#include "ccu_buffer.hpp"
#include "ccu_control_flow_macro.h"
#include "ccu_event.hpp"
#include "ccu_func.hpp"
#include "ccu_local_addr.hpp"
#include "ccu_loop.hpp"
#include "ccu_remote_addr.hpp"
#include "ccu_utils.hpp"
#include "ccu_variable.hpp"

namespace AscendC {
namespace ccu {

using LoopConfig = ::CcuLoopConfig;
using LoopGroupConfig = ::CcuLoopGroupConfig;
using LoopCfg = ::CcuLoopCfg;
using LoopGroupCfg = ::CcuLoopGroupCfg;

inline CcuResult LoadArg(Variable variable, uint32_t id) { return hcclcheck_ccu::LoadArg(variable.handle, id); }

template <typename T>
T GetResByChannel(ChannelHandle channel, uint32_t slot) {
    static_assert(std::is_same<T, Variable>::value, "a channel's slots are variables");
    return T(detail::Existing{hcclcheck_ccu::Slot(channel, slot)});
}

inline CcuResult WriteVariableWithNotify(ChannelHandle channel, Variable variable, uint32_t slot, uint32_t index,
                                         uint16_t mask = 1) {
    return hcclcheck_ccu::SendVariable(channel, variable.handle, slot, index, mask);
}

inline CcuResult NotifyRecord(ChannelHandle channel, uint32_t index, uint16_t mask = 1) {
    return hcclcheck_ccu::ChannelSignal(true, channel, index, mask);
}

inline CcuResult NotifyWait(ChannelHandle channel, uint32_t index, uint16_t mask = 1) {
    return hcclcheck_ccu::ChannelSignal(false, channel, index, mask);
}

inline CcuResult EventRecord(Event event, uint16_t mask = 1) {
    return hcclcheck_ccu::EventSignal(true, event.handle, mask);
}

inline CcuResult EventWait(Event event, uint16_t mask = 1) {
    return hcclcheck_ccu::EventSignal(false, event.handle, mask);
}

inline CcuResult EventRecord(const char *tag, uint16_t mask = 1) { return hcclcheck_ccu::TagSignal(true, tag, mask); }

inline CcuResult EventWait(const char *tag, uint16_t mask = 1) { return hcclcheck_ccu::TagSignal(false, tag, mask); }

#define HCCLCHECK_LOCAL_COPY(Dst, Src)                                                                                 \
    inline CcuResult LocalCopy(Dst dst, Src src, Variable len, Event event, uint16_t mask = 1) {                       \
        return hcclcheck_ccu::Transfer("ccu::LocalCopy", "copy", nullptr, dst.handle, src.handle, len.handle, nullptr, \
                                       {event.handle, mask});                                                          \
    }
HCCLCHECK_LOCAL_COPY(LocalAddr, LocalAddr)
HCCLCHECK_LOCAL_COPY(CcuBuffer, LocalAddr)
HCCLCHECK_LOCAL_COPY(LocalAddr, CcuBuffer)
#undef HCCLCHECK_LOCAL_COPY

#define HCCLCHECK_REMOTE_COPY(Name, task, Dst, Src)                                                                \
    inline CcuResult Name(ChannelHandle channel, Dst dst, Src src, Variable len, Event event, uint16_t mask = 1) { \
        return hcclcheck_ccu::Transfer("ccu::" #Name, task, &channel, dst.handle, src.handle, len.handle, nullptr, \
                                       {event.handle, mask});                                                      \
    }
HCCLCHECK_REMOTE_COPY(Read, "read", LocalAddr, RemoteAddr)
HCCLCHECK_REMOTE_COPY(Read, "read", CcuBuffer, RemoteAddr)
HCCLCHECK_REMOTE_COPY(Write, "write", RemoteAddr, LocalAddr)
HCCLCHECK_REMOTE_COPY(Write, "write", RemoteAddr, CcuBuffer)
#undef HCCLCHECK_REMOTE_COPY

#define HCCLCHECK_REMOTE_REDUCE(Name, task, Dst, Src)                                                                 \
    inline CcuResult Name(ChannelHandle channel, Dst dst, Src src, Variable len, HcclDataType type, HcclReduceOp op,  \
                          Event event, uint16_t mask = 1) {                                                           \
        const hcclcheck_ccu::Reduction reduction = {type, op};                                                        \
        return hcclcheck_ccu::Transfer("ccu::" #Name, task, &channel, dst.handle, src.handle, len.handle, &reduction, \
                                       {event.handle, mask});                                                         \
    }
HCCLCHECK_REMOTE_REDUCE(ReadReduce, "read_reduce", LocalAddr, RemoteAddr)
HCCLCHECK_REMOTE_REDUCE(WriteReduce, "write_reduce", RemoteAddr, LocalAddr)
#undef HCCLCHECK_REMOTE_REDUCE

inline CcuResult LocalReduce(LocalAddr dst, LocalAddr src, Variable len, HcclDataType type, HcclReduceOp op,
                             Event event, uint16_t mask = 1) {
    const hcclcheck_ccu::Reduction reduction = {type, op};
    return hcclcheck_ccu::Transfer("ccu::LocalReduce", "reduce", nullptr, dst.handle, src.handle, len.handle,
                                   &reduction, {event.handle, mask});
}

inline CcuResult LocalReduce(CcuBuffer *buffers, uint32_t n, HcclDataType type, HcclDataType resultType,
                             HcclReduceOp op, Variable len, Event event, uint16_t mask = 1) {
    static_assert(sizeof(CcuBuffer) == sizeof(hcclcheck_ccu::Handle), "an array of buffers is one of handles");
    return hcclcheck_ccu::ReduceBuffers(&buffers->handle, n, resultType, {type, op}, len.handle, {event.handle, mask});
}

inline CcuResult Load(uint64_t, Variable) { return hcclcheck_ccu::Load(); }

inline CcuResult Load(Variable, Variable) { return hcclcheck_ccu::Load(); }

inline CcuResult Load(uint64_t, Array<Variable> &, uint32_t) { return hcclcheck_ccu::Load(); }

inline CcuResult Load(Variable, Array<Variable> &, uint32_t) { return hcclcheck_ccu::Load(); }

inline CcuResult Store(uint64_t address, Variable) { return hcclcheck_ccu::Store(hcclcheck_ccu::Constant(address), 1); }

inline CcuResult Store(Variable address, Variable) { return hcclcheck_ccu::Store(address.handle, 1); }

inline CcuResult Store(uint64_t address, Array<Variable> &, uint32_t n) {
    return hcclcheck_ccu::Store(hcclcheck_ccu::Constant(address), n);
}

inline CcuResult Store(Variable address, Array<Variable> &, uint32_t n) {
    return hcclcheck_ccu::Store(address.handle, n);
}

}  // namespace ccu
}  // namespace AscendC
