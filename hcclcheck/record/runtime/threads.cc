// Threads, which are queues of tasks, and the streams that some of them stand for.
#include <deque>
#include <map>
#include <vector>

#include "resources.h"

using namespace hcclcheck;

namespace {

constexpr ThreadHandle FIRST_THREAD = 0x71000000;
constexpr uint64_t FIRST_STREAM = 0x72000000;
constexpr uint32_t MOST_NOTIFIES = 65535;
constexpr uint32_t MOST_THREADS = 4096;

std::deque<Thread> threads;
// These three hold places in `threads`.
std::map<aclrtStream, uint32_t> streams;
std::map<uint32_t, uint32_t> callersStreams;
std::map<CommEngine, std::vector<uint32_t>> pools;
uint32_t queues = 0;
uint32_t currentCall = 0;

// Returns its place in `threads`.
uint32_t NewThread(const std::string &name, bool isStream) {
    if (queues == MOST_THREADS) {
        Crash(Format("passes the limit of %u threads", MOST_THREADS));
    }
    threads.push_back({queues++, 0, name});
    Record("NewThread", 0).Text("name", name).Add("is_stream", isStream).Send();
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
    if (entry == streams.end()) {
        Misuse(BadHandle(call, "stream", reinterpret_cast<uint64_t>(stream)));
    }
    return entry->second;
}

uint32_t PlaceOfThread(const char *call, ThreadHandle handle) {
    if (handle - FIRST_THREAD >= threads.size()) {
        Misuse(BadHandle(call, "thread", handle));
    }
    return handle - FIRST_THREAD;
}

bool IsOfEarlierCall(const Thread &thread) { return thread.lastCall.value_or(currentCall) != currentCall; }

Thread &ForWork(const char *call, Thread &thread) {
    if (IsOfEarlierCall(thread)) {
        Misuse(
            Format("%s uses the stream of call %u, but call %u is given another; is a stream, its thread or an "
                   "export of that thread kept from call to call?",
                   call, *thread.lastCall + 1, currentCall + 1));
    }
    return thread;
}

ThreadHandle WithNotifies(const char *call, uint32_t place, uint32_t notifies) {
    if (notifies > MOST_NOTIFIES) {
        Misuse(Format("%s asks for %u notifies, and a thread can have %u", call, notifies, MOST_NOTIFIES));
    }
    threads[place].notifies = std::max(threads[place].notifies, notifies);
    return FIRST_THREAD + place;
}

// Each acquisition gives the first threads of the engine's pool, so a second one gives the same again.
template <typename NotifiesOf>
HcclResult Acquire(const char *call, CommEngine engine, uint32_t n, NotifiesOf notifiesOf, ThreadHandle *handles) {
    if (n == 0) {
        Misuse(Format("%s asks for 0 threads", call));
    }
    const CommEngine base = BaseEngine(call, engine);
    const char *prefix = base == COMM_ENGINE_CCU ? "CCU " : base == COMM_ENGINE_CPU ? "CPU " : "";
    std::vector<uint32_t> &pool = pools[base];
    for (uint32_t at = 0; at < n; at++) {
        if (at == pool.size()) {
            pool.push_back(NewThread(Format("%sthread %u", prefix, at), false));
        }
        handles[at] = WithNotifies(call, pool[at], notifiesOf(at));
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
            Unsupported(Format("calls %s for the AIV engine, whose kernels are not recorded", call));
        default:
            Misuse(Format("%s gets %d, which is no engine", call, engine));
    }
}

Thread &FindThread(const char *call, ThreadHandle handle) {
    return ForWork(call, threads[PlaceOfThread(call, handle)]);
}

Thread &ThreadOfStream(const char *call, aclrtStream stream) {
    return ForWork(call, threads[PlaceOfStream(call, stream)]);
}

Record Reached(const char *kind, const char *call, aclrtStream stream) {
    const Thread &thread = threads[PlaceOfStream(call, stream)];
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

aclrtStream CreateStream() {
    return AsStream(NewThread(Format("stream %zu", streams.size() - callersStreams.size() + 1), true));
}

}  // namespace hcclcheck

HcommResult ThreadConfigInit(ThreadConfig *configs, uint32_t n) {
    if (configs == nullptr) {
        return RefuseNull(__func__);
    }
    std::for_each(configs, configs + n, [](ThreadConfig &config) { FillWithHeader(config, 0); });
    return 0;
}

HcclResult HcclThreadAcquireWithStream(HcclComm comm, CommEngine engine, aclrtStream stream, uint32_t notifies,
                                       ThreadHandle *thread) {
    NeedComm(__func__, comm);
    BaseEngine(__func__, engine);
    *thread = WithNotifies(__func__, PlaceOfStream(__func__, stream), notifies);
    return HCCL_SUCCESS;
}

HcclResult HcclThreadAcquire(HcclComm comm, CommEngine engine, uint32_t n, uint32_t notifiesEach,
                             ThreadHandle *handles) {
    NeedComm(__func__, comm);
    const auto notifiesOf = [notifiesEach](uint32_t) { return notifiesEach; };
    return Acquire(__func__, engine, n, notifiesOf, handles);
}

HcclResult HcclThreadAcquireWithConfig(HcclComm comm, CommEngine engine, uint32_t n, ThreadType,
                                       const ThreadConfig *configs, ThreadHandle *handles) {
    NeedComm(__func__, comm);
    if (engine == COMM_ENGINE_AICPU_TS || engine == COMM_ENGINE_CPU_TS) {
        NoteRefusal("HcclThreadAcquireWithConfig refuses the _TS engines; give COMM_ENGINE_AICPU");
        return HCCL_E_PARA;
    }
    const auto notifiesOf = [configs](uint32_t at) { return configs[at].notifyNumPerThread; };
    return Acquire(__func__, engine, n, notifiesOf, handles);
}

HcclResult HcclThreadExportToCommEngine(HcclComm comm, uint32_t n, const ThreadHandle *handles, CommEngine engine,
                                        ThreadHandle *exported) {
    NeedComm(__func__, comm);
    BaseEngine(__func__, engine);
    for (uint32_t at = 0; at < n; at++) {
        PlaceOfThread(__func__, handles[at]);
        exported[at] = handles[at];
    }
    return HCCL_SUCCESS;
}
