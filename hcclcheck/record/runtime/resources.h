// The threads and channels that this rank holds. Each look-up reports a misuse if its handle is not known.
#pragma once

#include <cstdint>
#include <string>

#include "include/stand_in/api.h"

namespace hcclcheck {

struct Thread {
    uint32_t id;  // its stream in the trace; 0 is the user's stream
    uint32_t notifies;
    std::string name;  // "thread 2"
};

struct Channel {
    uint32_t id;  // counts from 0 on each rank
    CommEngine engine;
    uint32_t peer, layer, die, peerDie, repeat, notifies;
};

// `call` is the API function's name, for the message.
void NeedComm(const char *call, HcclComm comm);
Thread &FindThread(const char *call, ThreadHandle handle);
Thread &ThreadOfStream(const char *call, aclrtStream stream);
const Channel &FindChannel(const char *call, ChannelHandle handle);

HcclComm TheComm();
// The first stream that is created is the user's.
aclrtStream CreateStream();
void DestroyStream(const char *call, aclrtStream stream);

// AICPU_TS counts as AICPU, and CPU_TS as CPU.
CommEngine BaseEngine(const char *call, CommEngine engine);

}  // namespace hcclcheck
