// What the classes of a CCU kernel tell the recorder. `name` is the user's word for the call, for messages.
#pragma once

#include "../hccl/hccl_types.h"
#include "../hcomm/ccu/ccu_types.h"
#include "../hcomm/hcomm_res_defs.h"

namespace hcclcheck_ccu {

using Handle = uint64_t;

enum class Kind { variable, address, event, buffer, constant, slot };
enum class Block { ifTrue, otherwise, whileTrue, doFirst };

// `variable == value`, or `!=`.
struct Test {
    Handle variable;
    bool equal;
    uint64_t value;
};

struct Reduction {
    HcclDataType type;
    HcclReduceOp op;
};

// What a transfer sets when it completes.
struct Done {
    Handle event;
    uint16_t mask;
};

struct ListedLoop {
    Handle word;
    Handle body;
};

// Resources that are made one after the other are consecutive.
Handle New(Kind kind);
Handle Constant(uint64_t value);
Handle Slot(ChannelHandle channel, uint32_t slot);
// The two registers of a new LocalAddr or RemoteAddr. A transfer names only the first.
void PairWithToken(Handle address, Handle token);
size_t CheckedIndex(size_t index, size_t size);

CcuResult Assign(Handle dst, Handle src);
// Only `Address + uint16_t` gives a constant as `right`.
CcuResult Add(Handle dst, Handle left, Handle right);
CcuResult LoadArg(Handle variable, uint32_t id);
CcuResult Load();
CcuResult Store(Handle address, uint32_t variables);

CcuResult SendVariable(ChannelHandle channel, Handle variable, uint32_t slot, uint32_t index, uint16_t mask);
CcuResult ChannelSignal(bool posts, ChannelHandle channel, uint32_t index, uint16_t mask);
CcuResult EventSignal(bool posts, Handle event, uint16_t mask);
CcuResult TagSignal(bool posts, const char *tag, uint16_t mask);

// `op` is the task's, as the trace format spells it. Each end is an address or a buffer.
CcuResult Transfer(const char *name, const char *op, const ChannelHandle *channel, Handle dst, Handle src,
                   Handle length, const Reduction *reduction, Done done);
CcuResult ReduceBuffers(const Handle *buffers, uint32_t n, HcclDataType resultType, Reduction reduction, Handle length,
                        Done done);

CcuResult Open(Block block, Test test);
CcuResult Close();
void LeaveEarly();

Handle OpenBody();
CcuResult CloseBody();
void RunGroup(Handle parallel, Handle offsets, uint32_t maxLoops, const ListedLoop *loops, size_t n);
[[noreturn]] void CallFunction();

[[noreturn]] void NotModelled(const char *name);

}  // namespace hcclcheck_ccu
