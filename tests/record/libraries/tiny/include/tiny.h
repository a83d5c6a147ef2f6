// What the two sides share. The variable TINY_BUG puts in one bug.
#pragma once

#include <hccl/hccl_comm.h>
#include <hccl/hccl_rank_graph.h>
#include <hccl/hccl_res_expt.h>
#include <hcomm/hcomm_primitives_expt.h>

#include <memory>
#include <string>

#define CHECK(call)                                                       \
    if (const int error = (call)) {                                       \
        DlogRecord(0, 3, "[%s:%d] call failed", __FILE_NAME__, __LINE__); \
        return static_cast<HcclResult>(error);                            \
    }

extern "C" {
void DlogRecord(int module, int level, const char *format, ...);
int HcommTeleport();
bool HcommIsSupportHcommTeleport();
bool HcommIsSupportHcommBatchModeStart();
}

constexpr uint32_t MOST_RANKS = 8;

inline bool HasBug(const std::string &name) { return getenv("TINY_BUG") != nullptr && getenv("TINY_BUG") == name; }

struct Call {
    char algorithm[64];
    uint32_t rank, ranks;
    char *input, *output, *ccl[MOST_RANKS];
    uint64_t bytes, cclBytes;
    HcclDataType type;
    HcclReduceOp op;
    ThreadHandle thread, host;
    ChannelHandle channels[MOST_RANKS];
};

// It gets a part of the call that is in each rank's CCL buffer, and leaves the result in the output.
struct Executor {
    void (*run)(const Call &call, char *output, uint64_t bytes);
};

struct Registry {
    static Registry &Instance();
    HcclResult Register(HcclCMDType type, const std::string &name, const Executor &executor);
    std::unique_ptr<Executor> GetAlgExec(HcclCMDType type, const std::string &name);
};

#define REGISTER(name, run) static HcclResult name = Registry::Instance().Register(HCCL_CMD_ALLREDUCE, #name, {run})

struct Shape {
    bool hasBoards;
};

struct ExecuteSelector {
    HcclResult Run(Call &call, Shape *shape, std::string &name) const;
};

void Copy(const Call &call, char *dst, const char *src, uint64_t bytes);
void Fetch(const Call &call, uint32_t peer, char *dst, uint64_t bytes);
void AddFrom(const Call &call, uint32_t peer, char *dst, uint64_t bytes);
void Barrier(const Call &call);
