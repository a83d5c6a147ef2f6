#include <algorithm>
#include <sstream>

#include "probe.h"

using namespace AscendC::ccu;

struct Kernel {
    Call &call;
    // The launch's arguments.
    Variable bytes = {}, inputStart = {}, outputStart = {}, token = {};
    LocalAddr input = At(inputStart), output = At(outputStart);
    Event done = {};

    static Variable Of(uint64_t value) {
        Variable variable;
        variable = value;
        return variable;
    }
    LocalAddr At(Variable start, uint64_t offset = 0) {
        LocalAddr place;
        place.addr = start;
        place.addr += Of(offset);
        place.token = token;
        return place;
    }
    void Copy(Variable length) {
        LocalCopy(output, input, length, done);
        EventWait(done);
    }
};

using Body = void (*)(Kernel &);

static CcuInsHandle OwnInstance(Call &call) {
    CcuInsHandle instance;
    uint32_t n;
    HcclCommQueryCcuIns(call.comm, &instance, &n);
    return instance;
}

static CcuKernelHandle Register(Call &call, CcuInsHandle instance, Body body) {
    std::pair<Call *, Body> both = {&call, body};
    const void *argument = &both;
    const auto function = +[](CcuKernelArg given) {
        const auto [call, body] = *static_cast<decltype(both) *>(given);
        Kernel kernel = {*call};
        body(kernel);
        LoadArg(kernel.bytes, 0);
        LoadArg(kernel.inputStart, 1);
        LoadArg(kernel.outputStart, 2);
        LoadArg(kernel.token, 3);
        return CCU_SUCCESS;
    };
    CcuKernelHandle kernel;
    HcommCcuKernelRegister(instance, 0, "probe", reinterpret_cast<void *>(function), &argument, 1, &kernel);
    return kernel;
}

static std::vector<CcuKernelHandle> Round(Call &call, std::vector<Body> bodies, CcuInsHandle instance = 0) {
    instance = instance != 0 ? instance : OwnInstance(call);
    std::vector<CcuKernelHandle> kernels;
    HcommCcuKernelRegisterStart(instance);
    for (const Body body : bodies) {
        kernels.push_back(Register(call, instance, body));
    }
    HcommCcuKernelRegisterEnd(instance);
    return kernels;
}

static void Launch(Call &call, CcuKernelHandle kernel, ThreadHandle thread = 0) {
    uint64_t args[] = {call.bytes, reinterpret_cast<uint64_t>(call.input), reinterpret_cast<uint64_t>(call.output), 0};
    HcommCcuGetMemToken(args[1], 1, &args[3]);
    HcommCcuKernelLaunch(thread != 0 ? thread : call.host, kernel, args, std::size(args));
}

// Each body gets a round of its own, on its first run.
static void Run(Call &call, Body body) {
    static std::map<Body, CcuKernelHandle> kernels;
    if (kernels.count(body) == 0) {
        kernels[body] = Round(call, {body})[0];
    }
    Launch(call, kernels[body]);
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
KERNEL(argument_gap) { LoadArg(Variable(), 5); }
KERNEL(record_in_body) { Loop(it.bytes, Func([&] { EventRecord(it.done); })); }
KERNEL(missing_wait) { LocalCopy(it.output, it.input, it.bytes, it.done); }
KERNEL(waits_too_late) { LocalCopy(it.output, it.input, it.bytes, it.done); it.Copy(it.bytes); EventWait(it.done); }
KERNEL(past_its_buffer) { LocalCopy(CcuBuffer(), it.input, Kernel::Of(4100), it.done); }
KERNEL(loads) { Load(it.bytes, it.bytes); }
KERNEL(token_of_zero) { it.input.token = 0; it.output.token = 0; it.Copy(it.bytes); }
KERNEL(token_renamed) { LocalAddr from; from.addr = it.inputStart; from.token = std::move(it.token); it.input = std::move(from); it.Copy(it.bytes); }
KERNEL(address_as_token) { it.output.token = it.outputStart; it.Copy(it.bytes); }
KERNEL(zero_and_no_wait) { it.input.token = 0; LocalCopy(it.output, it.input, it.bytes, it.done); }
KERNEL(token_in_kernel) { uint64_t token; HcommCcuGetMemToken(reinterpret_cast<uint64_t>(it.call.ccl), 4, &token); }
KERNEL(moves_nothing) { it.Copy(Kernel::Of(0)); it.Copy(it.bytes); }
KERNEL(adds_a_number) { it.input.addr = it.input.addr + 4; }
KERNEL(notify_in_body) { Loop(it.bytes, Func([&] { NotifyRecord(it.call.Channel(COMM_ENGINE_CCU), 0); })); }
KERNEL(tag_without_waiter) { EventRecord("go"); }
KERNEL(reduces_into_another_type) { LocalReduce(Array<CcuBuffer>(2).data(), 2, HCCL_DATA_TYPE_FP16, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, it.bytes, it.done); }
KERNEL(many_events) { Array<Event> spare(48); it.Copy(it.bytes); }
KERNEL(fifth_slot) { GetResByChannel<Variable>(it.call.Channel(COMM_ENGINE_CCU), 4); }
KERNEL(subtracts) { it.bytes -= it.bytes; }
// clang-format on

static ChannelHandle OnLayer(Call &call, uint32_t layer) {
    CommLink *links;
    uint32_t n;
    HcclRankGraphGetLinks(call.comm, layer, call.rank, call.rank ^ 1, &links, &n);
    HcclChannelDesc desc;
    HcclChannelDescInit(&desc, 1);
    desc.remoteRank = call.rank ^ 1;
    desc.channelProtocol = links->linkAttr.linkProtocol;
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

static void CopyAll(Kernel &it) { it.Copy(it.bytes); }
static void Idle(Kernel &) {}

// Launches the second kernel on another thread, beside the first.
static void SideBySide(Call &call, CcuKernelHandle first, CcuKernelHandle second) {
    ThreadHandle side;
    HcclThreadAcquire(call.comm, COMM_ENGINE_CCU, 1, 1, &side);
    HcommThreadNotifyRecordOnThread(call.host, side, 0);
    HcommThreadNotifyWaitOnThread(side, 0, 1);
    Launch(call, first);
    Launch(call, second, side);
    HcommThreadNotifyRecordOnThread(side, call.host, 0);
    HcommThreadNotifyWaitOnThread(call.host, 0, 1);
}

SCENE(tag_across_dies) {
    const Body waits = [](Kernel &it) { GetResByChannel<Variable>(OnLayer(it.call, 0), 0), EventWait("go"); };
    const Body records = [](Kernel &it) { GetResByChannel<Variable>(OnLayer(it.call, 1), 0), EventRecord("go"); };
    const auto kernels = Round(call, {waits, records});
    SideBySide(call, kernels[0], kernels[1]);
}

SCENE(two_waiters) {
    const Body waits = [](Kernel &) { EventWait("go"); };
    Round(call, {waits, waits});
}

SCENE(one_round_at_once) {
    const auto kernels = Round(call, {CopyAll, Idle});
    SideBySide(call, kernels[0], kernels[1]);
}

SCENE(two_rounds_at_once) { SideBySide(call, Round(call, {CopyAll})[0], Round(call, {Idle})[0]); }

SCENE(three_kernels) { Launch(call, Round(call, {CopyAll, Idle, Idle})[0]); }

SCENE(three_rounds) {
    Round(call, {Idle, Idle});
    Round(call, {Idle, Idle});
    Run(call, CopyAll);
}

// The first launch sets a register, and the second, which gets 0 bytes, reads it.
SCENE(register_kept_past_a_round) {
    const Body keeps = [](Kernel &it) {
        Variable kept;
        CCU_IF(it.bytes != 0) {
            kept = it.bytes;
        }
        CCU_ELSE { it.Copy(kept); }
    };
    Run(call, keeps);
    Run(call, Idle);
    call.bytes = 0;
    Run(call, keeps);
}

static CcuInsHandle InstanceWithEvents(uint32_t events) {
    HcommCcuResDescHandle description;
    CcuInsHandle instance;
    HcommCcuInsResDescCreate(0, &description);
    HcommCcuInsResDescSetNum(description, HCOMM_CCU_RES_TYPE_EVENT, events);
    HcommCcuInsCreate(&description, 1, &instance);
    return instance;
}

SCENE(large_instance) { Launch(call, Round(call, {many_events_body}, InstanceWithEvents(49))[0]); }

SCENE(small_instance) { Round(call, {many_events_body}, InstanceWithEvents(48)); }

SCENE(wrong_die) {
    Round(call, {[](Kernel &it) { NotifyRecord(OnLayer(it.call, 0), 0); }}, InstanceWithEvents(1));
}

SCENE(token_past_the_input) {
    uint64_t token;
    HcommCcuGetMemToken(reinterpret_cast<uint64_t>(call.input), call.bytes + 4, &token);
    Run(call, CopyAll);
}

SCENE(token_after_the_launch) {
    Run(call, CopyAll);
    uint64_t token;
    HcommCcuGetMemToken(reinterpret_cast<uint64_t>(call.input), call.bytes, &token);
}

// Each rank writes its block into the other's output. TOKEN says whose token it takes.
KERNEL(exchanges) {
    const ChannelHandle channel = it.call.Channel(COMM_ENGINE_CCU);
    const Variable address = GetResByChannel<Variable>(channel, 0), token = GetResByChannel<Variable>(channel, 1);
    const Variable place = Kernel::Of(it.call.rank * it.call.bytes);
    WriteVariableWithNotify(channel, it.outputStart, 0, 0, 1);
    WriteVariableWithNotify(channel, it.token, 1, 0, 2);
    NotifyWait(channel, 0, 3);
    RemoteAddr far;
    far.addr = address;
    far.addr += place;
    far.token = getenv("TOKEN") == std::string("own") ? it.token : token;
    LocalAddr near = it.At(it.inputStart);
    near.token = getenv("TOKEN") == std::string("the peer's on both") ? token : it.token;
    Write(channel, far, near, it.bytes, it.done);
    EventWait(it.done);
    it.output.addr += place;
    it.Copy(it.bytes);
    NotifyRecord(channel, 1);
    NotifyWait(channel, 1);
}

KERNEL(argument_in_slot) {
    const Variable slot = GetResByChannel<Variable>(it.call.Channel(COMM_ENGINE_CCU), 0);
    LoadArg(slot, 0);
    it.Copy(slot);
}

KERNEL(word_used_twice) {
    Variable once = Kernel::Of(1), alone = Kernel::Of(1ULL << 41), still = Kernel::Of(0);
    const Loop loop(once, Func([&] { it.Copy(it.bytes); }));
    LoopGroup first(alone, still, 1, {loop});
    LoopGroup second(alone, still, 1, {loop});
}

KERNEL(both_wait_first) {
    const ChannelHandle channel = it.call.Channel(COMM_ENGINE_CCU);
    NotifyWait(channel, 0);
    NotifyRecord(channel, 0);
}

// The value that the copy needs never comes, as its post is behind the peer's own wait.
KERNEL(both_wait_for_a_value_first) {
    const ChannelHandle channel = it.call.Channel(COMM_ENGINE_CCU);
    NotifyWait(channel, 0);
    it.Copy(GetResByChannel<Variable>(channel, 1));
    WriteVariableWithNotify(channel, it.bytes, 0, 0);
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
        const Variable ccl = Kernel::Of(reinterpret_cast<uint64_t>(it.call.ccl));
        return it.At(kind == 'i' ? it.inputStart : kind == 'o' ? it.outputStart : ccl, offset);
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
    LoopGroup(parallel, offsets, 8, loops);
    readSteps()();
}
