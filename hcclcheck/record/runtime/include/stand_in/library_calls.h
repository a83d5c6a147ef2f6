// What the hooks in a library tell the recorder. No std::string crosses here, as the two may lay it out differently.
#pragma once

#include <stdint.h>

namespace hcclcheck {

// `type` is an HcclCMDType.
void NoteRegistered(int type, const char *name);
void NoteChosen(const char *name, bool isRegistered);
// Empty if the selector has its way.
const char *ForcedAlgorithm();
// 0 if the forced algorithm is for the same engine as this one, for which the library has prepared the call.
int RefuseOtherEngine(const char *chosen);
// The AICPU core reduces in plain C++, with no task.
int ReduceOnCore(void *dst, uint64_t dstBytes, void *src, uint64_t srcBytes, int type, int op);
[[noreturn]] void MissingCall(const char *name);

}  // namespace hcclcheck
