#include "ccu_program.h"

#include <map>
#include <utility>
#include <vector>

#include "include/stand_in/kernel_recorder.hpp"
#include "resources.h"

using namespace hcclcheck;

namespace hcclcheck_ccu {
namespace {

// A handle is the kernel's number plus 1, the kind and an index, from its high bits down. program.py takes it apart.
constexpr int KIND_SHIFT = 32;
constexpr int KERNEL_SHIFT = 40;
// The most slots, and notifies, that any toolkit gives a channel. The machine's limits may allow fewer.
constexpr uint32_t MOST_PER_CHANNEL = 8;
constexpr uint32_t FEWEST_REDUCED = 2;
constexpr uint32_t MOST_REDUCED = 8;
constexpr uint64_t MOST_RESOURCES = 1 << 20;
constexpr const char *BLOCK_NAMES[] = {"CCU_IF", "CCU_ELSE", "CCU_WHILE", "CCU_DO"};
constexpr const char *BLOCK_KINDS[] = {"If", "Else", "While", "Do"};

struct OpenBlock {
    Block block;
    StackId stack;
    bool endsDo = false;  // it is the CCU_WHILE of a CCU_DO
};

struct OpenGroup {
    Handle parallel, offsets;
    uint32_t maxLoops;
    StackId stack;
    std::vector<uint64_t> words = {}, bodies = {};
};

struct Recording {
    uint32_t kernel;
    Program program = {};
    std::map<Kind, uint64_t> counts = {};
    std::map<Handle, Handle> tokens = {};  // by the address register of each pair
    std::vector<OpenBlock> blocks = {};
    // The block that has just ended, until the next CCU call.
    std::optional<OpenBlock> justClosed = {};
    std::optional<OpenBlock> leftEarly = {};
    std::optional<OpenGroup> group = {};
    uint64_t bodies = 0;
    bool inBody = false;
};

std::optional<Recording> recording;

const char *NameOf(Block block) { return BLOCK_NAMES[static_cast<int>(block)]; }

Recording &Current() {
    if (!recording) {
        Misuse("a CCU object or instruction is used outside a kernel that is being registered");
    }
    return *recording;
}

void NeedDoClosed() {
    if (recording->justClosed && recording->justClosed->block == Block::doFirst) {
        Misuse("this CCU_DO has no CCU_WHILE directly after it", recording->justClosed->stack);
    }
}

void CloseGroup() {
    const std::optional<OpenGroup> group = std::exchange(recording->group, std::nullopt);
    if (!group) {
        return;
    }
    uint32_t &engines = recording->program.loops;
    engines = std::max(engines, group->maxLoops);
    if (group->maxLoops == 0 || engines < group->words.size()) {
        Misuse(Format("ccu::LoopGroup gets %zu loops, and %u as the most that it may run", group->words.size(),
                      group->maxLoops),
               group->stack);
    }
    Record record("Group", group->stack);
    record.Add("parallel", group->parallel).Add("offsets", group->offsets);
    record.List("words", group->words).List("bodies", group->bodies).Send();
}

// Every CCU call goes through here.
Recording &Advance() {
    Recording &current = Current();
    CloseGroup();
    NeedDoClosed();
    if (!current.blocks.empty() && current.blocks.back().endsDo) {
        Misuse("this CCU_WHILE ends the CCU_DO before it, so it cannot have a body", current.blocks.back().stack);
    }
    current.justClosed.reset();
    return current;
}

Record Instruction(const char *kind, StackId stack = Here()) {
    Advance();
    return Record(kind, stack);
}

// The handle, which has to be one of this kernel's.
Handle Checked(Handle handle) {
    if (handle >> KERNEL_SHIFT != Current().kernel + 1) {
        Misuse("an instruction uses a CCU object that this kernel did not create");
    }
    return handle;
}

void ForbidInBody(const char *name) {
    if (Current().inBody) {
        Misuse(Format("%s is not allowed in the body of a ccu::Loop", name));
    }
}

uint32_t UseChannel(const char *call, ChannelHandle handle) {
    const Channel &channel = FindChannel(call, handle);
    if (channel.engine != COMM_ENGINE_CCU) {
        Misuse(Format("%s gets a channel that was not acquired for COMM_ENGINE_CCU", call));
    }
    std::optional<uint32_t> &die = Current().program.die;
    if (die && die != channel.die) {
        Misuse(
            Format("%s uses the channel to rank %u on die %u, but the kernel's other channels are on die %u; "
                   "register one kernel for each die",
                   call, channel.peer, channel.die, *die));
    }
    die = channel.die;
    return channel.id;
}

uint32_t ChannelIndex(const char *call, const char *what, uint32_t index) {
    if (index >= MOST_PER_CHANNEL) {
        Misuse(Format("%s uses %s %u, but a CCU channel has 4, or %u with toolkit 9.1.0", call, what, index,
                      MOST_PER_CHANNEL));
    }
    return index;
}

Kind KindOf(Handle handle) { return static_cast<Kind>(static_cast<uint8_t>(handle >> KIND_SHIFT)); }

// Taking a stack is slow, and no report cites an instruction that gives a known value to a register.
StackId StackOfSetting(Handle dst) { return KindOf(dst) == Kind::slot ? Here() : 0; }

// 0 for a buffer, which needs none.
Handle TokenOf(Handle operand) {
    const auto pair = recording->tokens.find(operand);
    return pair == recording->tokens.end() ? 0 : pair->second;
}

// Whether a reduce of buffers gives a wider type than it takes.
bool Widens(Reduction reduction) {
    const std::set<HcclDataType> narrow = {HCCL_DATA_TYPE_INT8, HCCL_DATA_TYPE_HIF8, HCCL_DATA_TYPE_FP8E4M3,
                                           HCCL_DATA_TYPE_FP8E5M2};
    return reduction.op == HCCL_REDUCE_SUM && narrow.count(reduction.type) != 0;
}

CcuResult Emit(Record &record) {
    record.Send();
    return CCU_SUCCESS;
}

Record ChannelInstruction(const char *call, const char *kind, ChannelHandle channel, uint32_t index, uint16_t mask) {
    Record record = Instruction(kind);
    record.Add("channel", UseChannel(call, channel)).Add("mask", mask);
    record.Add("index", ChannelIndex(call, "notify", index));
    return record;
}

}  // namespace

Handle New(Kind kind) {
    Recording &current = Advance();
    const uint64_t index = current.counts[kind]++;
    if (index == MOST_RESOURCES) {
        Crash(Format("passes the limit of %lu CCU objects of one kind in a kernel", MOST_RESOURCES));
    }
    return (current.kernel + Handle{1}) << KERNEL_SHIFT | static_cast<Handle>(kind) << KIND_SHIFT | index;
}

Handle Constant(uint64_t value) {
    const Handle handle = New(Kind::constant);
    Record("Constant", 0).Add("handle", handle).Add("value", value).Send();
    return handle;
}

Handle Slot(ChannelHandle channel, uint32_t slot) {
    const char *call = "ccu::GetResByChannel";
    const Handle handle = New(Kind::slot);
    Record record("Slot");
    record.Add("handle", handle).Add("channel", UseChannel(call, channel));
    record.Add("slot", ChannelIndex(call, "slot", slot)).Send();
    return handle;
}

void PairWithToken(Handle address, Handle token) { Current().tokens[address] = token; }

size_t CheckedIndex(size_t index, size_t size) {
    if (index >= size) {
        Misuse(Format("element %zu of a ccu::Array of %zu is used", index, size));
    }
    return index;
}

CcuResult Assign(Handle dst, Handle src) {
    const StackId stack = KindOf(src) == Kind::constant && !Current().inBody ? StackOfSetting(dst) : Here();
    return Emit(Instruction("Add", stack).Add("dst", Checked(dst)).List("operands", {Checked(src)}));
}

CcuResult Add(Handle dst, Handle left, Handle right) {
    if (KindOf(right) == Kind::constant) {
        Misuse("a number is added to a ccu::Address, which Ascend 950 cannot do; put the number in a ccu::Variable");
    }
    return Emit(Instruction("Add").Add("dst", Checked(dst)).List("operands", {Checked(left), Checked(right)}));
}

CcuResult LoadArg(Handle variable, uint32_t id) {
    Current().program.argumentIds.insert(id);
    // Anywhere else, it acts at the start of the launch.
    if (recording->inBody) {
        return Emit(Instruction("Opaque").Text("what", "ccu::LoadArg in the body of a ccu::Loop"));
    }
    return Emit(Instruction("LoadArg", StackOfSetting(variable)).Add("variable", Checked(variable)).Add("index", id));
}

CcuResult Load() { return Emit(Instruction("Opaque").Text("what", "ccu::Load, so its control may depend on memory")); }

CcuResult Store(Handle address, uint32_t variables) {
    return Emit(Instruction("Store").Add("address", Checked(address)).Add("variables", variables));
}

CcuResult SendVariable(ChannelHandle channel, Handle variable, uint32_t slot, uint32_t index, uint16_t mask) {
    const char *call = "ccu::WriteVariableWithNotify";
    ForbidInBody(call);
    Record record = ChannelInstruction(call, "SendVariable", channel, index, mask);
    return Emit(
        record.Add("posts", true).Add("variable", Checked(variable)).Add("slot", ChannelIndex(call, "slot", slot)));
}

CcuResult ChannelSignal(bool posts, ChannelHandle channel, uint32_t index, uint16_t mask) {
    const char *call = posts ? "ccu::NotifyRecord" : "ccu::NotifyWait";
    if (posts) {
        ForbidInBody(call);
    }
    Record record = ChannelInstruction(call, "NotifySignal", channel, index, mask);
    return Emit(record.Add("posts", posts));
}

CcuResult EventSignal(bool posts, Handle event, uint16_t mask) {
    if (posts) {
        ForbidInBody("ccu::EventRecord");
    }
    return Emit(Instruction("EventSignal").Add("posts", posts).Add("event", Checked(event)).Add("mask", mask));
}

CcuResult TagSignal(bool posts, const char *tag, uint16_t mask) {
    NeedPointer(posts ? "ccu::EventRecord" : "ccu::EventWait", "tag", tag);
    if (posts) {
        ForbidInBody("ccu::EventRecord");
    }
    Program &program = Current().program;
    const StackId stack = Here();
    (posts ? program.recordedTags : program.awaitedTags).emplace(tag, stack);
    return Emit(Instruction("TagSignal", stack).Add("posts", posts).Text("tag", tag).Add("mask", mask));
}

CcuResult Transfer(const char *name, const char *op, const ChannelHandle *channel, Handle dst, Handle src,
                   Handle length, const Reduction *reduction, Done done) {
    Record record = Instruction("Transfer").Text("op", op);
    if (channel != nullptr) {
        record.Add("channel", UseChannel(name, *channel));
    }
    if (reduction != nullptr) {
        AddReduction(name, record, reduction->type, reduction->op);
    }
    record.Text("function", name)
        .Add("dst", Checked(dst))
        .List("sources", {Checked(src)})
        .Add("length", Checked(length));
    record.Add("dst_token", TokenOf(dst)).Add("src_token", TokenOf(src));
    return Emit(record.Add("event", Checked(done.event)).Add("mask", done.mask));
}

CcuResult ReduceBuffers(const Handle *buffers, uint32_t n, HcclDataType resultType, Reduction reduction, Handle length,
                        Done done) {
    const char *call = "ccu::LocalReduce";
    if (n < FEWEST_REDUCED || n > MOST_REDUCED) {
        Misuse(Format("%s gets %u buffers, and takes %u to %u", call, n, FEWEST_REDUCED, MOST_REDUCED));
    }
    if (Widens(reduction)) {
        if (resultType != HCCL_DATA_TYPE_FP16 && resultType != HCCL_DATA_TYPE_BFP16 &&
            resultType != HCCL_DATA_TYPE_FP32) {
            Misuse(Format("%s sums buffers of an 8-bit type, so its result has to be fp16, bfp16 or fp32", call));
        }
        return Emit(Instruction("Opaque").Text("what", "a ccu::LocalReduce into a wider type, which is not modelled"));
    }
    if (resultType != reduction.type) {
        Misuse(Format("%s gets another type for its result than for its buffers; only 8-bit sums may", call));
    }
    for (uint32_t at = 1; at < n; at++) {
        if (buffers[at] != buffers[0] + at) {
            Misuse(Format("%s gets buffers that are not consecutive; take them from one ccu::Array", call));
        }
    }
    Record record = Instruction("Transfer").Text("op", "reduce");
    AddReduction(call, record, reduction.type, reduction.op);
    record.Text("function", call).Add("dst", Checked(buffers[0])).List("sources", {buffers + 1, buffers + n});
    return Emit(record.Add("length", Checked(length)).Add("event", Checked(done.event)).Add("mask", done.mask));
}

CcuResult Open(Block block, Test test) {
    ForbidInBody(NameOf(block));
    const std::optional<OpenBlock> before = recording->justClosed;
    if (block == Block::otherwise && !(before && before->block == Block::ifTrue)) {
        Misuse("this CCU_ELSE does not directly follow its CCU_IF, so the library drops its body in silence");
    }
    const bool endsDo = block == Block::whileTrue && before && before->block == Block::doFirst;
    if (endsDo) {
        recording->justClosed.reset();
    }
    const StackId stack = Here();
    Record record = Instruction(BLOCK_KINDS[static_cast<int>(block)], stack);
    if (block == Block::ifTrue || block == Block::whileTrue) {
        record.Add("variable", Checked(test.variable)).Add("equal", test.equal).Add("value", test.value);
    }
    if (block == Block::whileTrue) {
        record.Add("ends_do", endsDo);
    }
    recording->blocks.push_back({block, stack, endsDo});
    return Emit(record);
}

CcuResult Close() {
    Recording &current = Current();
    const OpenBlock closed = current.blocks.back();
    current.blocks.pop_back();
    Instruction("End", 0).Send();
    current.justClosed = closed;
    return CCU_SUCCESS;
}

void LeaveEarly() {
    Recording &current = Current();
    current.leftEarly = current.blocks.back();
    current.blocks.pop_back();
}

Handle OpenBody() {
    ForbidInBody("ccu::Loop");
    Instruction("LoopBody", 0).Send();
    recording->inBody = true;
    return recording->bodies++;
}

CcuResult CloseBody() {
    Instruction("End", 0).Send();
    recording->inBody = false;
    return CCU_SUCCESS;
}

void StartGroup(Handle parallel, Handle offsets, uint32_t maxLoops) {
    ForbidInBody("ccu::LoopGroup");
    Advance().group = OpenGroup{Checked(parallel), Checked(offsets), maxLoops, Here()};
}

void AddToGroup(ListedLoop loop) {
    std::optional<OpenGroup> &group = Current().group;
    if (!group) {
        NotModelled("a loop that joins its group after other CCU calls");
    }
    group->words.push_back(Checked(loop.word));
    group->bodies.push_back(loop.body);
}

void RunGroup(Handle parallel, Handle offsets, uint32_t maxLoops, const ListedLoop *loops, size_t n) {
    StartGroup(parallel, offsets, maxLoops);
    std::for_each(loops, loops + n, AddToGroup);
    CloseGroup();
}

void CallFunction() {
    ForbidInBody("ccu::CallFunc");
    NotModelled("ccu::CallFunc");
}

void NotModelled(const char *name) { Unsupported(Format("uses %s, which is not modelled", name)); }

}  // namespace hcclcheck_ccu

bool hcclcheck::IsRecordingProgram() { return hcclcheck_ccu::recording.has_value(); }

Program hcclcheck::RecordProgram(uint32_t kernel, CcuResult (*function)(CcuKernelArg), CcuKernelArg argument) {
    using namespace hcclcheck_ccu;
    if (recording) {
        Misuse("a CCU kernel is registered from inside another");
    }
    recording = Recording{kernel};
    Record("ProgramStart", 0).Send();
    // The library fails the registration of a kernel that throws, so the operator must not catch the exception.
    const CcuResult result = [&]() noexcept { return function(argument); }();
    if (result == CCU_SUCCESS) {
        if (const auto &left = recording->leftEarly) {
            Misuse(Format("a return or break leaves this %s; C++ control acts when the kernel is registered, not when "
                          "it runs",
                          NameOf(left->block)),
                   left->stack);
        }
        CloseGroup();
        NeedDoClosed();
    }
    Program program = recording->program;
    program.variables = recording->counts[Kind::variable];
    program.addresses = recording->counts[Kind::address];
    program.events = recording->counts[Kind::event];
    program.buffers = recording->counts[Kind::buffer];
    program.result = result;
    recording.reset();
    return program;
}
