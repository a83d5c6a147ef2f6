// Threads, which are queues of tasks, and the streams that some of them stand for.
#include <deque>
#include <map>
#include <vector>

#include "job.h"
#include "kernels.h"
#include "resources.h"
#include "sides.h"

using namespace hcclcheck;

namespace {

constexpr ThreadHandle FIRST_THREAD = 0x71000000;
constexpr uint64_t FIRST_STREAM = 0x72000000;
// The other side's handles for the same threads.
constexpr ThreadHandle FIRST_EXPORT = 0x71800000;
// The library's limits: for a communicator, and for one export.
constexpr uint32_t MOST_ACQUIRED = 200, MOST_NOTIFIES = 65536, MOST_EXPORTED = 40;
// Ours, which counts created streams too.
constexpr uint32_t MOST_THREADS = 4096;

std::deque<Thread> threads;
// These three hold places in `threads`.
std::map<aclrtStream, uint32_t> streams;
std::map<uint32_t, uint32_t> callersStreams;
std::map<CommEngine, std::vector<uint32_t>> pools;
uint32_t queues = 0;
uint64_t acquiredThreads = 0, acquiredNotifies = 0;
uint32_t currentCall = 0;

// Returns its place in `threads`.
uint32_t NewThread(const std::string &name, bool isStream, bool isCore = false) {
    if (queues == MOST_THREADS) {
        Crash(Format("passes the limit of %u threads", MOST_THREADS));
    }
    threads.push_back({queues++, 0, name});
    Record("NewThread", 0).Text("name", name).Add("is_stream", isStream).Add("is_core", isCore).Send();
    return threads.size() - 1;
}

aclrtStream AsStream(uint32_t place) {
    const auto stream = reinterpret_cast<aclrtStream>(FIRST_STREAM + place);
    streams[stream] = place;
    return stream;
}

uint32_t PlaceOfStream(const char *call, aclrtStream stream) {
    if (stream == nullptr) {
        Unsupported(Format("calls %s on the default stream, whose other work is not known", call));
    }
    const auto entry = streams.find(stream);
    NeedHandle(call, "stream", stream, entry != streams.end());
    return entry->second;
}

bool IsExport(ThreadHandle handle) { return handle >= FIRST_EXPORT; }

uint32_t PlaceOfThread(const char *call, ThreadHandle handle) {
    const uint64_t place = handle - (IsExport(handle) ? FIRST_EXPORT : FIRST_THREAD);
    NeedHandle(call, "thread", handle, place < threads.size());
    return place;
}

bool IsDevicesHandle(const char *call, ThreadHandle handle) {
    return threads[PlaceOfThread(call, handle)].isOnDevice != IsExport(handle);
}

const char *SideName(bool isDevice) { return isDevice ? "device" : "host"; }

bool IsOfEarlierCall(const Thread &thread) { return thread.lastCall.value_or(currentCall) != currentCall; }

Thread &ForWork(const char *call, Thread &thread) {
    // A trial may be of an earlier call's kernel.
    if (IsOfEarlierCall(thread) && !InTrial()) {
        Misuse(
            Format("%s uses the stream of call %u, but call %u is given another; is a stream, its thread or an "
                   "export of that thread kept from call to call?",
                   call, *thread.lastCall + 1, currentCall + 1));
    }
    return thread;
}

HcclResult RefuseOverLimit(const char *call, uint32_t most, const char *things) {
    return Refuse(HCCL_E_UNAVAIL,
                  Format("%s returns HCCL_E_UNAVAIL, as a communicator can have only %u %s", call, most, things));
}

// A thread's notifies only grow.
HcclResult GiveThread(const char *call, uint32_t place, uint32_t notifies, ThreadHandle &handle) {
    Thread &thread = threads[place];
    const uint32_t more = notifies - std::min(notifies, thread.notifies);
    if (acquiredNotifies + more > MOST_NOTIFIES) {
        return RefuseOverLimit(call, MOST_NOTIFIES, "notifies on all its threads");
    }
    acquiredNotifies += more;
    thread.notifies += more;
    handle = FIRST_THREAD + place;
    return HCCL_SUCCESS;
}

// On Ascend 950 each acquisition gives the first threads of the engine's pool. On older chips it makes new ones.
template <typename NotifiesOf>
HcclResult Acquire(const char *call, CommEngine engine, uint32_t n, NotifiesOf notifiesOf, ThreadHandle *handles) {
    if (n == 0) {
        return Reject(HCCL_E_PARA, Format("%s asks for 0 threads", call));
    }
    const CommEngine base = BaseEngine(call, engine);
    const char *prefix = base == COMM_ENGINE_CCU ? "CCU " : base == COMM_ENGINE_CPU ? "CPU " : "";
    std::vector<uint32_t> &pool = pools[base];
    const size_t first = Is950() ? 0 : pool.size();
    if (acquiredThreads - pool.size() + first + n > MOST_ACQUIRED) {
        return RefuseOverLimit(call, MOST_ACQUIRED, "threads");
    }
    while (pool.size() < first + n) {
        pool.push_back(NewThread(Format("%sthread %zu", prefix, pool.size()), false));
        threads.back().isOnDevice = base == COMM_ENGINE_AICPU;
        acquiredThreads++;
    }
    for (uint32_t at = 0; at < n; at++) {
        if (const HcclResult error = GiveThread(call, pool[first + at], notifiesOf(at), handles[at])) {
            return error;
        }
    }
    return HCCL_SUCCESS;
}

}  // namespace

namespace hcclcheck {

CommEngine BaseEngine(const char *call, CommEngine engine) {
    switch (engine) {
        case COMM_ENGINE_CPU:
        case COMM_ENGINE_CPU_TS:
            return COMM_ENGINE_CPU;
        case COMM_ENGINE_AICPU:
        case COMM_ENGINE_AICPU_TS:
            return COMM_ENGINE_AICPU;
        case COMM_ENGINE_CCU:
            return engine;
        case COMM_ENGINE_AIV:
            if (job.vectorLibrary.empty()) {
                Unsupported(Format("calls %s for the AIV engine, but no AIV kernel was built", call));
            }
            return engine;
        default:
            Misuse(Format("%s gets %d, which is no engine", call, engine));
    }
}

uint32_t CurrentCall() { return currentCall; }

Thread &FindTarget(const char *call, ThreadHandle handle) {
    Thread &thread = ForWork(call, threads[PlaceOfThread(call, handle)]);
    if (IsDevicesHandle(call, handle) != InKernel()) {
        KnownMisuse(
            Format("%s runs on the %s, but gets the %s's handle of %s; each side needs its own, from "
                   "HcclThreadExportToCommEngine",
                   call, SideName(InKernel()), SideName(!InKernel()), thread.name.c_str()));
    }
    return thread;
}

Thread &FindThread(const char *call, ThreadHandle handle) {
    Thread &thread = FindTarget(call, handle);
    if (IsExport(handle) && thread.isOnDevice != InKernel()) {
        Unsupported(Format("calls %s on an exported thread, which is only known to take posts", call));
    }
    return thread;
}

Thread &FindStream(const char *call, aclrtStream stream) { return threads[PlaceOfStream(call, stream)]; }

Thread &ThreadOfStream(const char *call, aclrtStream stream) { return ForWork(call, FindStream(call, stream)); }

Record Reached(const char *kind, const Thread &thread) {
    Record record(kind);
    record.Add("thread", thread.id);
    if (IsOfEarlierCall(thread)) {
        record.Add("earlier_call", *thread.lastCall);
    }
    return record;
}

aclrtStream UseCallersStream(uint32_t which, uint32_t call) {
    if (callersStreams.empty()) {
        callersStreams[which] = NewThread("stream 0", true);
    } else if (callersStreams.try_emplace(which, threads.size()).second) {
        // The caller puts each call after the one before, so its streams are one queue. Each has its own notifies.
        threads.push_back({0, 0, Format("stream 0 of call %u", call + 1)});
    }
    threads[callersStreams[which]].lastCall = currentCall = call;
    return AsStream(callersStreams[which]);
}

const Thread &CoreThread() {
    static const uint32_t place = NewThread("AICPU core", /*isStream=*/true, /*isCore=*/true);
    return threads[place];
}

aclrtStream CreateStream() {
    return AsStream(NewThread(Format("stream %zu", streams.size() - callersStreams.size() + 1), true));
}

}  // namespace hcclcheck

HcommResult ThreadConfigInit(ThreadConfig *configs, uint32_t n) { return InitAll(__func__, configs, n, 0); }

HcclResult HcclThreadAcquireWithStream(HcclComm comm, CommEngine engine, aclrtStream stream, uint32_t notifies,
                                       ThreadHandle *thread) {
    NeedComm(__func__, comm);
    if (engine != COMM_ENGINE_CPU && engine != COMM_ENGINE_CPU_TS && engine != COMM_ENGINE_CCU) {
        return Reject(HCCL_E_PARA, "HcclThreadAcquireWithStream gets another engine than CPU, CPU_TS or CCU");
    }
    return GiveThread(__func__, PlaceOfStream(__func__, stream), notifies, *thread);
}

HcclResult HcclThreadAcquire(HcclComm comm, CommEngine engine, uint32_t n, uint32_t notifiesEach,
                             ThreadHandle *handles) {
    NeedComm(__func__, comm);
    const auto notifiesOf = [notifiesEach](uint32_t) { return notifiesEach; };
    return Acquire(__func__, engine, n, notifiesOf, handles);
}

HcclResult HcclThreadAcquireWithConfig(HcclComm comm, CommEngine engine, uint32_t n, ThreadType type,
                                       const ThreadConfig *configs, ThreadHandle *handles) {
    NeedComm(__func__, comm);
    if (engine != COMM_ENGINE_AICPU && engine != COMM_ENGINE_CPU) {
        return Refuse(HCCL_E_PARA, "HcclThreadAcquireWithConfig takes only COMM_ENGINE_AICPU and COMM_ENGINE_CPU");
    }
    if (type != THREAD_TYPE_TS) {
        return Reject(HCCL_E_PARA, Format("HcclThreadAcquireWithConfig gets %d, which is no thread type", type));
    }
    if (!std::all_of(configs, configs + n, HasHeader<ThreadConfig>)) {
        return Reject(HCCL_E_PARA, "HcclThreadAcquireWithConfig gets a config that missed ThreadConfigInit");
    }
    const auto notifiesOf = [configs](uint32_t at) { return configs[at].notifyNumPerThread; };
    return Acquire(__func__, engine, n, notifiesOf, handles);
}

HcclResult HcclThreadExportToCommEngine(HcclComm comm, uint32_t n, const ThreadHandle *handles, CommEngine engine,
                                        ThreadHandle *exported) {
    NeedComm(__func__, comm);
    if (n == 0 || n > MOST_EXPORTED) {
        return Reject(HCCL_E_PARA, Format("%s gets %u threads, and takes 1 to %u", __func__, n, MOST_EXPORTED));
    }
    const bool toDevice = BaseEngine(__func__, engine) == COMM_ENGINE_AICPU;
    for (uint32_t at = 0; at < n; at++) {
        if (IsDevicesHandle(__func__, handles[at]) == toDevice) {
            return Reject(HCCL_E_PARA,
                          Format("%s gets a handle that is the %s's already", __func__, SideName(toDevice)));
        }
        exported[at] = (IsExport(handles[at]) ? FIRST_THREAD : FIRST_EXPORT) + PlaceOfThread(__func__, handles[at]);
    }
    return HCCL_SUCCESS;
}
