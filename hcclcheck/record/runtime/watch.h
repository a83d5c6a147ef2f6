// Notes which code runs, and which variables of the environment are read. run/watching.py reads the notes.
#pragma once

namespace hcclcheck {

// Does nothing unless hcclcheck names a folder for the notes.
void OpenWatch();

}  // namespace hcclcheck
