// Hardware loops. Making a Loop records its body, and making a LoopGroup emits the instruction that runs the loops.
#pragma once

#include <memory>
#include <vector>

#include "ccu_func.hpp"

namespace AscendC {
namespace ccu {

class Loop {
public:
    Loop(Variable &word, const Func &func) : word_(&word), body_(hcclcheck_ccu::OpenBody()) {
        if (!func.body_) {
            hcclcheck_ccu::NotModelled("a ccu::Loop whose ccu::Func takes parameters");
        }
        func.body_();
        hcclcheck_ccu::CloseBody();
    }
    Loop(const CcuLoopConfig &, const Func &) { hcclcheck_ccu::NotModelled("ccu::Loop with a CcuLoopConfig"); }
    Loop(const CcuLoopCfg &, const Func &) { hcclcheck_ccu::NotModelled("ccu::Loop with a CcuLoopCfg"); }
    Loop(Variable &, Variable &, const Func &) { hcclcheck_ccu::NotModelled("ccu::Loop with two variables"); }

private:
    friend class LoopGroup;
    // A pointer, so the group gets the register that the variable names by then.
    Variable *word_;
    hcclcheck_ccu::Handle body_;
};

class LoopGroup {
public:
    LoopGroup(Variable &parallel, Variable &offsets, uint32_t maxLoops, const std::vector<Loop> &loops) {
        std::vector<hcclcheck_ccu::ListedLoop> listed;
        for (const Loop &loop : loops) {
            listed.push_back({loop.word_->handle, loop.body_});
        }
        hcclcheck_ccu::RunGroup(parallel.handle, offsets.handle, maxLoops, listed.data(), listed.size());
    }
    LoopGroup(const CcuLoopGroupConfig &, uint32_t, const std::vector<Loop> &) {
        hcclcheck_ccu::NotModelled("ccu::LoopGroup with a CcuLoopGroupConfig");
    }
    LoopGroup(const CcuLoopGroupCfg &, uint32_t, const std::vector<Loop> &) {
        hcclcheck_ccu::NotModelled("ccu::LoopGroup with a CcuLoopGroupCfg");
    }
    LoopGroup(Variable &, Variable &, Variable &, uint32_t, const std::vector<Loop> &) {
        hcclcheck_ccu::NotModelled("ccu::LoopGroup with three variables");
    }
};

}  // namespace ccu
}  // namespace AscendC
