// Steps between a library and a few functions of its own. build/hooks.py finds their symbols, and uses these macros.
#pragma once

#include <dlfcn.h>

#include <string>

#include "library_calls.h"

#define HCCLCHECK_REAL(hook, symbol) reinterpret_cast<decltype(&hook)>(dlsym(RTLD_NEXT, symbol))

// It is returned as a std::unique_ptr is.
struct Executor {
    void *pointer;
    ~Executor() {}
};

#define HCCLCHECK_ON_REGISTER(hook, symbol)                                   \
    int hook(void *, int, const std::string &, void *) asm(symbol);           \
    int hook(void *registry, int type, const std::string &name, void *make) { \
        hcclcheck::NoteRegistered(type, name.c_str());                        \
        return HCCLCHECK_REAL(hook, symbol)(registry, type, name, make);      \
    }

#define HCCLCHECK_ON_LOOK_UP(hook, symbol)                                      \
    Executor hook(void *, int, const std::string &) asm(symbol);                \
    Executor hook(void *registry, int type, const std::string &name) {          \
        Executor executor = HCCLCHECK_REAL(hook, symbol)(registry, type, name); \
        hcclcheck::NoteChosen(name.c_str(), executor.pointer != nullptr);       \
        return executor;                                                        \
    }

#define HCCLCHECK_ON_SELECT(hook, symbol, PARAMETERS, ...)              \
    int hook PARAMETERS asm(symbol);                                    \
    int hook PARAMETERS {                                               \
        const int error = HCCLCHECK_REAL(hook, symbol)(__VA_ARGS__);    \
        const char *forced = hcclcheck::ForcedAlgorithm();              \
        if (error != 0 || *forced == '\0') {                            \
            return error;                                               \
        }                                                               \
        const int refusal = hcclcheck::RefuseOtherEngine(name.c_str()); \
        name = forced;                                                  \
        return refusal;                                                 \
    }

#define HCCLCHECK_ON_REDUCE(hook, symbol, type)                                    \
    int hook(void *, uint64_t, void *, uint64_t, int) asm(symbol);                 \
    int hook(void *dst, uint64_t dstBytes, void *src, uint64_t srcBytes, int op) { \
        return hcclcheck::ReduceOnCore(dst, dstBytes, src, srcBytes, type, op);    \
    }

#define HCCLCHECK_ON_HALF_REDUCE(hook, symbol, type)                      \
    int hook(void *, void *, uint64_t, int) asm(symbol);                  \
    int hook(void *dst, void *src, uint64_t bytes, int op) {              \
        return hcclcheck::ReduceOnCore(dst, bytes, src, bytes, type, op); \
    }

#define HCCLCHECK_NOT_RECORDED(name) \
    extern "C" void name() { hcclcheck::MissingCall(#name); }
