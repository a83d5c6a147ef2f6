// The toolkit's error reports. They repeat what is logged, so the stand-in drops them.
#pragma once

#define REPORT_PREDEFINED_ERR_MSG(...)
