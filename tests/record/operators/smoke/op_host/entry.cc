#include <dlfcn.h>

#include "../../probe/op_host/probe.cc"
#include "smoke.h"

// Makes the call that the variable UNKNOWN names. Its stub reads no argument.
SCENE(unknown) { reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, getenv("UNKNOWN")))(); }
