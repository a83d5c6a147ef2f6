// Notes which code runs, and which variables of the environment are read. run/watching.py reads the notes.
#pragma once

#include <cstdint>

namespace hcclcheck {

// Does nothing unless hcclcheck names a folder for the notes.
void OpenWatch();

// A step is a block of the operator's code. From now on, a rank that runs more than so many is ended.
void CountSteps(uint64_t most);
// In the supervisor, before each rank.
void StartSteps();
// By one rank, since CountSteps.
uint64_t MostStepsTaken();

}  // namespace hcclcheck
