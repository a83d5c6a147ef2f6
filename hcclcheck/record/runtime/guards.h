// The limits of a rank's process.
#pragma once

namespace hcclcheck {

// Notes how much memory is mapped before the operator is loaded. AddressSanitizer reserves terabytes.
void MeasureMemory();
// Makes signals, exceptions, exit() and the limits end in a report with the operator's stack.
void SetGuards();
// Reports that the operator passes the limit, and ends the process.
[[noreturn]] void OutOfMemory();

}  // namespace hcclcheck
