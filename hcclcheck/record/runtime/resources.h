// What this rank holds. Each look-up reports a misuse if its handle is not known.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "include/stand_in/api.h"
#include "report.h"

namespace hcclcheck {

struct Thread {
    uint32_t id;  // its stream in the trace; 0 for each stream of the caller's
    uint32_t notifies;
    std::string name;                       // as the operator counts: "thread 2" is the third of its pool
    bool isOnDevice = false;                // an AICPU thread; all others are the host's
    std::optional<uint32_t> lastCall = {};  // for a stream of the caller's: the last call that was made on it
};

struct Channel {
    uint32_t id;  // counts from 0 on each rank
    CommEngine engine;
    uint32_t peer, die, notifies;
};

// One end of a link.
struct Port {
    uint32_t rank, layer, die;
    uint32_t number;  // on its die; machine.h has the values
};

// `call` is the API function's name, for the message.
void NeedComm(const char *call, HcclComm comm);
void NeedRank(const char *call, uint32_t rank);
// These two are for a thread that gets work, which the stream of an earlier call must not.
Thread &FindThread(const char *call, ThreadHandle handle);
Thread &ThreadOfStream(const char *call, aclrtStream stream);
// For a thread whose notify is posted, which may be an export.
Thread &FindTarget(const char *call, ThreadHandle handle);
Thread &FindStream(const char *call, aclrtStream stream);
// Starts a record that stands for all that the stream holds so far.
Record Reached(const char *kind, const Thread &stream);
const Channel &FindChannel(const char *call, ChannelHandle handle);
// A misuse unless the handle is known to be one of this rank's.
void NeedHandle(const char *call, const char *kind, uint64_t handle, bool isKnown);
void NeedHandle(const char *call, const char *kind, const void *handle, bool isKnown);

// A misuse that stops nothing, as the tasks are still known. Each stack is reported once.
void KnownMisuse(const std::string &message);
// Such a misuse, for which the API returns this error.
HcclResult Reject(HcclResult result, const std::string &why);

HcclComm TheComm();
uint32_t CurrentCall();
bool Is950();
// Begins a call. `which` counts the caller's streams.
aclrtStream UseCallersStream(uint32_t which, uint32_t call);
aclrtStream CreateStream();
// Stands for the AICPU core, where a kernel moves data in plain C++.
const Thread &CoreThread();
std::string ResultName(HcclResult result);
// calls.py generates it.
bool IsUnknownCall(const std::string &name);
bool IsInContext(const void *address);

// AICPU_TS counts as AICPU, and CPU_TS as CPU.
CommEngine BaseEngine(const char *call, CommEngine engine);

// Nothing for an endpoint that did not come from a query of ours.
std::optional<Port> PortOf(const EndpointDesc &endpoint);
// The ends of the first link to a peer on the lowest layer that has one.
std::pair<Port, Port> NearestLink(uint32_t peer);

// Adds the type and the operator to a record, and returns the size of an element.
uint64_t AddReduction(const char *call, Record &record, int type, int op);
void RecordCopy(const char *call, const Thread &thread, void *dst, const void *src, uint64_t bytes);
// These two write at once, and not on a stream. The bytes can be the host's, a device context's, or for AIV kernels.
void CopyFromHost(const char *call, void *dst, const void *src, uint64_t bytes);
void FillFromHost(const char *call, void *dst, uint8_t byte, uint64_t bytes);
void RecordAclNotify(const char *call, bool posts, const Thread &thread, uint64_t id);
// Whether batch mode holds tasks that are not submitted yet.
bool HasBatchedTasks();
// At the end of a kernel or an entry.
void NeedBatchClosed();

inline HcclResult RefuseNull(const char *call) {
    return Refuse(HCCL_E_PTR, Format("%s gets a null pointer, as from an empty vector", call));
}

template <typename Struct>
void FillWithHeader(Struct &item, int byte) {
    memset(&item, byte, sizeof(item));
    item.header = {1, 0, sizeof(item), 0};
}

// What the Init functions of the API do.
template <typename Struct>
HcclResult InitAll(const char *call, Struct *items, uint32_t n, int byte) {
    if (items == nullptr) {
        return RefuseNull(call);
    }
    std::for_each(items, items + n, [byte](Struct &item) { FillWithHeader(item, byte); });
    return HCCL_SUCCESS;
}

template <typename Struct>
bool HasHeader(const Struct &item) {
    return item.header.version == 1 && item.header.size == sizeof(item);
}

}  // namespace hcclcheck
