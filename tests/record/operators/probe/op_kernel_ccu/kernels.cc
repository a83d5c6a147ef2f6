#include <algorithm>
#include <sstream>

#include "probe.h"

using namespace AscendC::ccu;

struct Kernel {
    Call &call;
    LocalAddr input = {}, output = {};
    Variable bytes = {};
    Event done = {};

    static Variable Of(uint64_t value) {
        Variable variable;
        variable = value;
        return variable;
    }
    static LocalAddr At(const char *address) {
        LocalAddr place;
        place.addr = reinterpret_cast<uint64_t>(address);
        return place;
    }
    void Copy(Variable length) {
        LocalCopy(output, input, length, done);
        EventWait(done);
    }
};

static void Run(Call &call, void (*body)(Kernel &)) {
    std::pair<Call *, void (*)(Kernel &)> both = {&call, body};
    const void *argument = &both;
    const auto function = +[](CcuKernelArg given) {
        const auto [call, body] = *static_cast<decltype(both) *>(given);
        Kernel kernel = {*call, Kernel::At(call->input), Kernel::At(call->output)};
        body(kernel);
        LoadArg(kernel.bytes, 0);
        return CCU_SUCCESS;
    };
    static std::map<decltype(body), CcuKernelHandle> kernels;
    if (kernels.count(body) == 0) {
        CcuInsHandle instance;
        uint32_t n;
        HcclCommQueryCcuIns(call.comm, &instance, &n);
        HcommCcuKernelRegisterStart(instance);
        HcommCcuKernelRegister(instance, 0, "probe", reinterpret_cast<void *>(function), &argument, 1, &kernels[body]);
        HcommCcuKernelRegisterEnd(instance);
    }
    HcommCcuKernelLaunch(call.host, kernels[body], &call.bytes, 1);
}

#define KERNEL(name)                        \
    static void name##_body(Kernel &it);    \
    SCENE(name) { Run(call, name##_body); } \
    static void name##_body(Kernel &it)

// Copy and move. Each of these gives a first object a value, makes a second from it in some way, and changes the first.
// The length, or the offset, of the copy then tells which resource the second names.
template <typename T>
struct Probe {
    static void Set(T &object, Kernel &it, uint64_t value) {
        if constexpr (std::is_same_v<T, Variable>) {
            object = value;
        } else if constexpr (std::is_same_v<T, Address>) {
            object = reinterpret_cast<uint64_t>(it.call.input) + value;
        } else {
            char *start = it.call.input;
            if constexpr (std::is_same_v<T, RemoteAddr>) {
                HcclChannelGetHcclBuffer(it.call.comm, it.call.Channel(COMM_ENGINE_CCU),
                                         reinterpret_cast<void **>(&start), &it.call.bytes);
            }
            object.addr = reinterpret_cast<uint64_t>(start) + value;
        }
    }
    static void Use(T object, Kernel &it) {
        if constexpr (std::is_same_v<T, Variable>) {
            it.input.addr += object;
        } else if constexpr (std::is_same_v<T, Address>) {
            it.input.addr = object;
        } else if constexpr (std::is_same_v<T, LocalAddr>) {
            it.input = object;
        } else {
            Read(it.call.Channel(COMM_ENGINE_CCU), it.output, object, Kernel::Of(4), it.done);
            return;
        }
        it.Copy(Kernel::Of(4));
    }
};

template <typename T, typename Use>
static void WithSecond(T &first, Use use) {
    const std::string how = getenv("HOW");
    if (how == "copy construction") {
        use(T(first));
    } else if (how == "move construction") {
        use(T(std::move(first)));
    } else {
        T second;
        if (how == "move assignment") {
            second = std::move(first);
        } else if constexpr (std::is_copy_assignable_v<T>) {
            if (how == "copy assignment") {
                second = first;
            }
        }
        use(second);
    }
}

template <typename T>
static void ProbeValue(Kernel &it) {
    T first;
    Probe<T>::Set(first, it, 4);
    WithSecond(first, [&](T second) {
        { const T destroyed = second; }
        Probe<T>::Set(first, it, 8);
        Probe<T>::Use(second, it);
    });
}

KERNEL(variable) { ProbeValue<Variable>(it); }
KERNEL(address) { ProbeValue<Address>(it); }
KERNEL(local_addr) { ProbeValue<LocalAddr>(it); }
KERNEL(remote_addr) { ProbeValue<RemoteAddr>(it); }

static_assert(!std::is_copy_assignable_v<Event> && !std::is_copy_assignable_v<CcuBuffer>);
static_assert(!std::is_copy_constructible_v<Array<Event>> && std::is_move_assignable_v<Array<Event>>);
static_assert(!std::is_copy_constructible_v<Func> && !std::is_constructible_v<bool, CondExpr>);

KERNEL(event) {
    LocalCopy(it.output, it.input, it.bytes, it.done);
    WithSecond(it.done, [](Event second) { EventWait(second); });
}

KERNEL(buffer) {
    CcuBuffer first;
    LocalCopy(first, it.input, it.bytes, it.done);
    EventWait(it.done);
    WithSecond(first, [&](CcuBuffer second) { LocalCopy(it.output, second, it.bytes, it.done); });
    EventWait(it.done);
}

KERNEL(renamed_member) {
    Address other;
    other = reinterpret_cast<uint64_t>(it.call.input) + 8;
    it.input.addr = std::move(other);
    it.Copy(it.bytes);
}

KERNEL(branches) {
    CCU_IF(it.bytes == 0) {
        it.Copy(Kernel::Of(1));
    }
    CCU_ELSE {
        CCU_IF(it.bytes != 16) {
            it.Copy(Kernel::Of(2));
        }
        CCU_ELSE { it.Copy(it.bytes); }
    }
}

static void Step(Kernel &it, Variable left, uint64_t step) {
    it.Copy(Kernel::Of(4));
    it.input.addr += Kernel::Of(4);
    it.output.addr += Kernel::Of(4);
    left += Kernel::Of(-step);
}

// clang-format off
KERNEL(counts_down) { CCU_WHILE(it.bytes != 0) { Step(it, it.bytes, 4); } }
KERNEL(tests_after) { CCU_DO { Step(it, it.bytes, 4); } CCU_WHILE(it.bytes != 0); }
KERNEL(two_loops) { for (int at : {0, 1}) { Variable left = Kernel::Of(1 + at); CCU_WHILE(left != 0) { Step(it, left, 1); } } }
KERNEL(counts_past_its_end) { CCU_WHILE(it.bytes != 0) { Step(it, it.bytes, 32); } }
KERNEL(never_counts) { CCU_WHILE(it.bytes != 0) { it.Copy(it.bytes); } }
KERNEL(open_do) { CCU_DO { it.Copy(it.bytes); } }
KERNEL(dropped_else) { CCU_IF(it.bytes == 0) {} it.bytes = 4; CCU_ELSE {} }
KERNEL(unset_condition) { CCU_IF(Variable() == 0) {} }
KERNEL(unset_length) { Variable sum; sum = it.bytes + Variable(); it.Copy(sum); }
KERNEL(argument_gap) { LoadArg(Variable(), 2); }
KERNEL(record_in_body) { Loop(it.bytes, Func([&] { EventRecord(it.done); })); }
KERNEL(missing_wait) { LocalCopy(it.output, it.input, it.bytes, it.done); }
KERNEL(past_its_buffer) { LocalCopy(CcuBuffer(), it.input, Kernel::Of(4100), it.done); }
KERNEL(loads) { Load(it.bytes, it.bytes); }
KERNEL(subtracts) { it.bytes -= it.bytes; }
// clang-format on

static ChannelHandle OnLayer(Call &call, uint32_t layer) {
    CommLink *links;
    uint32_t n;
    HcclRankGraphGetLinks(call.comm, layer, call.rank, call.rank ^ 1, &links, &n);
    HcclChannelDesc desc;
    HcclChannelDescInit(&desc, 1);
    desc.remoteRank = call.rank ^ 1;
    desc.localEndpoint = links->srcEndpointDesc;
    desc.remoteEndpoint = links->dstEndpointDesc;
    ChannelHandle channel;
    HcclChannelAcquire(call.comm, COMM_ENGINE_CCU, &desc, 1, &channel);
    return channel;
}

KERNEL(two_dies) {
    NotifyRecord(OnLayer(it.call, 0), 0);
    NotifyRecord(OnLayer(it.call, 1), 0);
}

SCENE(tag_across_dies) {
    Run(call, [](Kernel &it) { NotifyRecord(OnLayer(it.call, 0), 0), EventRecord("go"); });
    Run(call, [](Kernel &it) { NotifyRecord(OnLayer(it.call, 1), 0), EventWait("go"); });
}

KERNEL(both_wait_first) {
    const ChannelHandle channel = it.call.Channel(COMM_ENGINE_CCU);
    NotifyWait(channel, 0);
    NotifyRecord(channel, 0);
}

// Nothing tells the peer that its value has been read.
KERNEL(slot_reused) {
    const ChannelHandle channel = it.call.Channel(COMM_ENGINE_CCU);
    WriteVariableWithNotify(channel, it.bytes, 0, 0);
    NotifyWait(channel, 0);
    it.Copy(GetResByChannel<Variable>(channel, 0));
}

// The kernel that PROGRAM spells, for the test of folding. See test_folding.py.
KERNEL(spelt) {
    Array<CcuBuffer> buffers(64);
    Array<Event> events(16);
    std::istringstream text(getenv("PROGRAM"));
    const auto number = [&] {
        uint64_t value = 0;
        text >> value;
        return value;
    };
    const auto address = [&](char kind, uint64_t offset) {
        return Kernel::At((kind == 'i' ? it.call.input : kind == 'o' ? it.call.output : it.call.ccl) + offset);
    };
    // Registers are set before a body is recorded, so a step is read first and run later.
    const auto readSteps = [&] {
        std::vector<std::function<void()>> steps;
        for (char to, from; text >> to && to != ';';) {
            const uint64_t dst = number();
            if (to == 'w') {
                steps.push_back([&events, dst, mask = number()] { EventWait(events[dst], mask); });
                continue;
            }
            text >> from;
            const uint64_t src = number(), event = number(), mask = number();
            steps.push_back([=, &buffers, &events, length = Kernel::Of(number()), into = address(to, dst),
                             outOf = address(from, src)] {
                to == 'b'     ? LocalCopy(buffers[dst], outOf, length, events[event], mask)
                : from == 'b' ? LocalCopy(into, buffers[src], length, events[event], mask)
                              : LocalCopy(into, outOf, length, events[event], mask);
            });
        }
        return [steps] { std::for_each(steps.begin(), steps.end(), [](const auto &step) { step(); }); };
    };
    readSteps()();
    Variable parallel = Kernel::Of(number()), offsets = Kernel::Of(number());
    std::vector<Variable> words(number());
    std::vector<Loop> loops;
    for (Variable &word : words) {
        word = number();
        loops.emplace_back(word, Func(readSteps()));
    }
    LoopGroup(parallel, offsets, words.size(), loops);
    readSteps()();
}
