#include <map>

#include "tiny.h"

static std::map<std::string, Executor> &Executors() {
    static std::map<std::string, Executor> executors;
    return executors;
}

Registry &Registry::Instance() {
    static Registry registry;
    return registry;
}

HcclResult Registry::Register(HcclCMDType, const std::string &name, const Executor &executor) {
    return Executors().emplace(name, executor).second ? HCCL_SUCCESS : HCCL_E_INTERNAL;
}

std::unique_ptr<Executor> Registry::GetAlgExec(HcclCMDType, const std::string &name) {
    return Executors().count(name) == 0 ? nullptr : std::make_unique<Executor>(Executors()[name]);
}
