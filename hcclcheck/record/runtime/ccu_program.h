// The recording of one CCU kernel, which happens while it is registered.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "include/stand_in/api.h"
#include "include/stand_in/kernel_recorder.hpp"
#include "report.h"

namespace hcclcheck {

struct Program {
    CcuResult result = CCU_SUCCESS;  // what the kernel's function returned
    std::optional<uint32_t> die;     // none if it uses no channel
    std::set<uint32_t> argumentIds;
    uint64_t variables = 0, addresses = 0, events = 0, buffers = 0;
    uint32_t loops = 0;  // its loop engines: the largest `maxLoops` of its groups
    // The first use of each tagged event.
    std::map<std::string, StackId> recordedTags, awaitedTags;
};

// Runs the function, and sends its instructions as records. Kernels are numbered from 0.
Program RecordProgram(uint32_t kernel, CcuResult (*function)(CcuKernelArg), CcuKernelArg argument);
bool IsRecordingProgram();

}  // namespace hcclcheck

namespace hcclcheck_ccu {

// As RunGroup, where the loops are added one by one. No call closes the group, so the next CCU call does.
void StartGroup(Handle parallel, Handle offsets, uint32_t maxLoops);
void AddToGroup(ListedLoop loop);

}  // namespace hcclcheck_ccu
