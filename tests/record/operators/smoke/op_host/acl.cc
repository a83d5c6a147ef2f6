#include "smoke.h"

// Tasks: none
SCENE(device) {
    int32_t device = -1;
    OK(aclrtGetDevice(&device));
    assert(device == static_cast<int32_t>(call.rank));
    assert(std::string(aclrtGetSocName()).find("Ascend950") == 0);
}

// Tasks: none
SCENE(host_memory) {
    char first[4] = {}, second[4] = {};
    OK(aclrtMemset(first, 4, 'x', 3));
    OK(aclrtMemcpy(second, 4, first, 4, ACL_MEMCPY_HOST_TO_HOST));
    assert(std::string(second) == "xxx");
}

// Tasks: nop nop nop nop | nop copy/16 nop
SCENE(streams_and_events) {
    aclrtStream side;
    aclrtEvent events[3];
    OK(aclrtCreateStream(&side));
    OK(aclrtCreateEvent(&events[0]));
    OK(aclrtCreateEventWithFlag(&events[1], ACL_EVENT_SYNC));
    OK(aclrtCreateEventExWithFlag(&events[2], ACL_EVENT_SYNC));
    assert(events[0] != events[1] && events[1] != events[2]);
    OK(aclrtRecordEvent(events[0], call.stream));
    OK(aclrtStreamWaitEvent(side, events[0]));
    OK(aclrtMemcpyAsync(call.output, 16, call.input, 16, ACL_MEMCPY_DEVICE_TO_DEVICE, side));
    OK(aclrtSynchronizeStream(side));
    OK(aclrtSynchronizeStreamWithTimeout(call.stream, 1));
    OK(aclrtRecordEvent(events[1], call.stream));
    OK(aclrtDestroyEvent(events[0]));
    OK(aclrtDestroyStream(side));
}

// Tasks: post wait post wait
SCENE(acl_notifies) {
    aclrtNotify notify;
    uint32_t id;
    OK(aclrtCreateNotify(&notify, ACL_NOTIFY_DEFAULT));
    OK(aclrtGetNotifyId(notify, &id));
    OK(aclrtRecordNotify(notify, call.stream));
    OK(HcommAclrtNotifyWaitOnThread(call.host, id, 1));
    OK(HcommAclrtNotifyRecordOnThread(call.host, id));
    OK(aclrtWaitAndResetNotify(notify, call.stream, 1));
    OK(aclrtDestroyNotify(notify));
}
