// What a rank prints. It goes to a file in memory, so the supervisor sleeps while the rank runs.
#pragma once

#include <cstdint>
#include <string>

namespace hcclcheck {

// In the supervisor, before each rank.
void ClearOutput();

// In the rank.
void RedirectOutput();
void NoteStartOfCall();

uint64_t OutputBytes();
std::string LastOutput();
// The first line of the rank's last call that looks like an error. The later ones only repeat the chain of calls.
std::string FirstErrorLine();

}  // namespace hcclcheck
