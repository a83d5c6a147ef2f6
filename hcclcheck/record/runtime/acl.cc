// ACL's streams, events, notifies and copies.
#include "job.h"
#include "kernels.h"
#include "resources.h"
#include "sides.h"
#include "vector_host.h"

using namespace hcclcheck;

namespace {

// Handles of one kind, which count up from a number that no other kind has.
struct Handles {
    const char *kind;
    uint64_t first;
    uint64_t count = 0;

    void *New() { return reinterpret_cast<void *>(first + count++); }
    bool Has(uint64_t handle) const { return handle - first < count; }
    uint64_t Need(const char *call, void *handle) const {
        const auto number = reinterpret_cast<uint64_t>(handle);
        NeedHandle(call, kind, number, Has(number));
        return number;
    }
};

Handles events = {"event", 0x74000000};
Handles notifies = {"notify", 0x75000000};

void NeedRoom(const char *call, size_t room, size_t bytes) {
    if (bytes > room) {
        Misuse(Format("%s gets %zu bytes for a destination of %zu", call, bytes, room));
    }
}

void NeedHostMemory(const char *call, const void *address) {
    if (IsOnDevice(address)) {
        Unsupported(Format("calls %s on input, output or ccl, whose bytes are not known", call));
    }
    if (IsInVectorContext(address)) {
        Unsupported(Format("calls %s to read an AIV context, whose bytes the host cannot know here", call));
    }
}

void Write(const char *call, void *dst, size_t bytes, const std::function<void()> &write) {
    NeedHostMemory(call, dst);
    const uint64_t room = DeviceBytesFrom(dst);
    if (room == 0) {
        return write();
    }
    NeedRoom(call, room, bytes);
    WriteToDevice(call, static_cast<char *>(dst), bytes, write);
}

aclError NotifyOnStream(const char *call, bool posts, aclrtNotify notify, aclrtStream stream) {
    RecordAclNotify(call, posts, ThreadOfStream(call, stream), notifies.Need(call, notify));
    return ACL_SUCCESS;
}

}  // namespace

void hcclcheck::CopyFromHost(const char *call, void *dst, const void *src, uint64_t bytes) {
    if (IsForVectorCores(dst)) {
        return RecordHostWrite(call, dst, bytes, Hex(src, bytes));
    }
    Write(call, dst, bytes, [&] { memmove(dst, src, bytes); });
}

void hcclcheck::FillFromHost(const char *call, void *dst, uint8_t byte, uint64_t bytes) {
    if (IsForVectorCores(dst)) {
        return RecordHostWrite(call, dst, bytes, Hex(&byte, 1));
    }
    Write(call, dst, bytes, [&] { memset(dst, byte, bytes); });
}

void hcclcheck::RecordAclNotify(const char *call, bool posts, const Thread &thread, uint64_t id) {
    if (!notifies.Has(id)) {
        Unsupported(Format("calls %s on a notify that it did not create, whose other side is not known", call));
    }
    Record("AclSignal").Add("posts", posts).Add("thread", thread.id).Add("index", id - notifies.first).Send();
}

const char *aclrtGetSocName() { return job.soc.c_str(); }

aclError aclrtGetDevice(int32_t *device) {
    *device = job.ranks[myRank].device;
    return ACL_SUCCESS;
}

aclError aclrtCreateStream(aclrtStream *stream) {
    *stream = CreateStream();
    return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream) { return ACL_SUCCESS; }

aclError aclrtSynchronizeStream(aclrtStream stream) {
    const Thread &thread = FindStream(__func__, stream);
    Reached("Synchronize", thread).Send();
    NoteHostWait(thread);
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) { return aclrtSynchronizeStream(stream); }

aclError aclrtCreateEvent(aclrtEvent *event) {
    *event = events.New();
    return ACL_SUCCESS;
}

aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t) { return aclrtCreateEvent(event); }

aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t) { return aclrtCreateEvent(event); }

aclError aclrtDestroyEvent(aclrtEvent) { return ACL_SUCCESS; }

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    Reached("RecordEvent", FindStream(__func__, stream)).Add("event", events.Need(__func__, event)).Send();
    return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    const Thread &thread = ThreadOfStream(__func__, stream);
    Record("WaitEvent").Add("thread", thread.id).Add("event", events.Need(__func__, event)).Send();
    return ACL_SUCCESS;
}

aclError aclrtCreateNotify(aclrtNotify *notify, uint64_t) {
    *notify = notifies.New();
    return ACL_SUCCESS;
}

aclError aclrtDestroyNotify(aclrtNotify) { return ACL_SUCCESS; }

aclError aclrtGetNotifyId(aclrtNotify notify, uint32_t *id) {
    *id = notifies.Need(__func__, notify);
    return ACL_SUCCESS;
}

aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream) {
    return NotifyOnStream(__func__, true, notify, stream);
}

aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t) {
    return NotifyOnStream(__func__, false, notify, stream);
}

aclError aclrtMemcpy(void *dst, size_t room, const void *src, size_t bytes, aclrtMemcpyKind) {
    NeedHostMemory(__func__, src);
    NeedRoom(__func__, room, bytes);
    const DeviceAccess access;
    CopyFromHost(__func__, dst, src, bytes);
    return ACL_SUCCESS;
}

aclError aclrtMemcpyAsync(void *dst, size_t room, const void *src, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    if (kind != ACL_MEMCPY_DEVICE_TO_DEVICE) {
        Unsupported("calls aclrtMemcpyAsync to or from the host, which is not recorded");
    }
    NeedRoom(__func__, room, bytes);
    RecordCopy(__func__, ThreadOfStream(__func__, stream), dst, src, bytes);
    return ACL_SUCCESS;
}

aclError aclrtMemset(void *dst, size_t room, int32_t value, size_t bytes) {
    NeedRoom(__func__, room, bytes);
    FillFromHost(__func__, dst, value, bytes);
    return ACL_SUCCESS;
}
