// The limits of a rank's process.
#pragma once

namespace hcclcheck {

// Notes how much memory is mapped before the operator is loaded. AddressSanitizer reserves terabytes.
void MeasureMemory();
// Reports that the operator passes the limit, and ends the process.
[[noreturn]] void OutOfMemory();

}  // namespace hcclcheck
