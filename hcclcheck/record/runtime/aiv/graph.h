// The tasks of all cores, and the edges of order among them. engines/aiv/records.py reads both.
#pragma once

#include "folding.h"

namespace hcclcheck::aiv {

class Graph {
public:
    explicit Graph(Data &data) : chains_(history.runs.size()), ubUsed_(plan.ranks) {
        std::vector<std::vector<Arrival>> exports(history.runs.size());
        // A point's node has the number of the point.
        for (const Point &point : history.points) {
            nodes_.push_back({point.run, point.tick, point.kind, point.stack, point.address, 0, point.bytes});
            for (const Arrival &arrival : point.arrivals) {
                exports[arrival.run].push_back(arrival);
            }
        }
        for (uint32_t run = 0; run < history.runs.size(); run++) {
            if (history.runs[run].launch != NONE) {
                AddCopies(run, Folder(history.runs[run], exports[run], data).Fold());
            }
        }
        for (Id point = 1; point < history.points.size(); point++) {
            OrderPoint(point);
        }
    }

    void Send() const {
        std::vector<std::vector<Id>> ofLaunch(plan.launches.size());
        for (Id id = 1; id < nodes_.size(); id++) {
            ofLaunch[history.runs[nodes_[id].run].launch].push_back(id);
        }
        for (size_t launch = 0; launch < ofLaunch.size(); launch++) {
            std::vector<Id> &ids = ofLaunch[launch];
            // A point follows the access of its tick.
            const auto place = [this](Id id) { return std::pair(nodes_[id].tick, nodes_[id].kind <= Step::WAIT); };
            std::stable_sort(ids.begin(), ids.end(), [&](Id one, Id other) { return place(one) < place(other); });
            std::vector<uint64_t> words;
            for (const Id id : ids) {
                const Node &node = nodes_[id];
                const uint64_t core = history.runs[node.run].core, kind = static_cast<uint64_t>(node.kind);
                const uint64_t op = node.reduction.op + 1, type = node.reduction.type;
                words.insert(words.end(), {id, core, kind, node.stack, node.from, node.to, node.bytes, op, type});
            }
            Record("LaunchSteps", 0).Add("launch", launch).List("words", words).Send();
        }
        Record("StepEdges", 0).List("words", edges_).Send();
    }

private:
    using Id = uint32_t;  // 0 is no node

    static constexpr size_t MOST_NODES = 1'000'000;

    // In UB, each value gets bytes of its own, as hazards there have been checked.
    struct Node {
        uint32_t run;
        Tick tick;
        Step kind;
        StackId stack;
        uint64_t from = 0, to = 0, bytes = 0;
        Reduction reduction = {};
    };

    struct Link {
        Tick first;
        Id done;  // it is after this copy, and all earlier ones of the pipe
        uint32_t point;
    };

    struct Operand {
        uint64_t ub;
        bool isShared;  // other stores may read it too
    };

    Id Add(const Node &node) {
        if (nodes_.size() >= MOST_NODES) {
            Unsupported(Format("passes hcclcheck's limit of %zu tasks for all cores", MOST_NODES), node.stack);
        }
        nodes_.push_back(node);
        return nodes_.size() - 1;
    }

    void Order(Id earlier, Id later) {
        if (earlier != 0) {
            edges_.insert(edges_.end(), {earlier, later});
        }
    }

    uint64_t NewUb(uint32_t run, uint64_t bytes) {
        uint64_t &used = ubUsed_[history.runs[run].rank];
        return std::exchange(used, used + (bytes + 31) / 32 * 32);
    }

    // The nodes that stand for all that an arrival carries.
    void Gather(const Arrival &arrival, std::set<Id> &nodes) const {
        bool hasPoint = false;
        for (const Pipe pipe : {MTE2, MTE3}) {
            const std::vector<Link> &chain = chains_[arrival.run][pipe];
            const Tick done = pipe == MTE2 ? arrival.loadsDone : arrival.storesDone;
            const auto after = std::partition_point(chain.begin(), chain.end(),
                                                    [done](const Link &link) { return link.first <= done; });
            if (after != chain.begin()) {
                nodes.insert(after[-1].done);
                hasPoint |= after[-1].point == arrival.point;
            }
        }
        if (!hasPoint) {
            nodes.insert(arrival.point);
        }
    }

    void AddCopies(uint32_t run, const std::vector<Copy> &copies) {
        std::vector<uint64_t> ubs;
        std::vector<Link> links;
        for (const Copy &copy : copies) {
            const Access &access = history.accesses[copy.first];
            std::vector<Link> &chain = chains_[run][access.pipe];
            const Link previous = chain.empty() ? Link{} : chain.back();
            std::set<Id> earlier;
            if (copy.isLoose) {
                Gather({run, access.point, access.loadsDone, access.storesDone, 0}, earlier);
            } else {
                const Link other = copy.after == NONE ? Link{} : links[copy.after];
                earlier = {previous.done, other.done,
                           previous.point == access.point || other.point == access.point ? 0 : access.point};
            }
            const Id first = nodes_.size();
            const bool loads = access.pipe == MTE2;
            const uint64_t ub = ubs.emplace_back(loads ? NewUb(run, copy.bytes) : Evaluate(copy, copies, ubs));
            const auto [from, to] = loads ? std::pair(copy.address, ub) : std::pair(ub, copy.address);
            const Step kind = loads ? Step::LOAD : Step::STORE;
            Id task = Add({run, copy.first, kind, access.stack, from, to, copy.bytes, access.atomic});
            for (const Id node : earlier) {
                Order(node, first);
            }
            for (Id step = first; step < task; step++) {
                Order(step, step + 1);
            }
            if (access.isTaken) {
                tasksOfFlag_.emplace(copy.first, task);
            }
            if (copy.isLoose && previous.done != 0) {
                const Id join = Add({run, copy.first, Step::JOIN, access.stack});
                Order(previous.done, join);
                Order(std::exchange(task, join), join);
            }
            links.push_back(chain.emplace_back(Link{copy.first, task, access.point}));
        }
    }

    // Adds the vector pipe's tasks for the bytes that a store really stores. Returns where the result lies.
    uint64_t Evaluate(const Copy &store, const std::vector<Copy> &copies, const std::vector<uint64_t> &ubs) {
        const Access &access = history.accesses[store.first];
        std::vector<Operand> operands;
        for (const Term &term : store.terms) {
            if (term.kind == Value::LOADED) {
                operands.push_back({ubs[term.load] + store.address + term.shift - copies[term.load].address, true});
            } else if (term.kind != Value::COMPUTED) {
                operands.push_back({NewUb(access.run, store.bytes), false});
                if (term.kind == Value::CONSTANT) {
                    Add({access.run, store.first, Step::ZERO, access.stack, 0, operands.back().ub, store.bytes});
                }
            } else {
                const uint64_t right = operands.back().ub;
                operands.pop_back();
                Operand &left = operands.back();
                if (left.isShared) {
                    const uint64_t shared = std::exchange(left, {NewUb(access.run, store.bytes), false}).ub;
                    Add({access.run, store.first, Step::ON_V, term.stack, shared, left.ub, store.bytes});
                }
                Add({access.run, store.first, Step::ON_V, term.stack, right, left.ub, store.bytes, term.reduction});
            }
        }
        return operands[0].ub;
    }

    void OrderPoint(Id id) {
        const Point &point = history.points[id];
        std::set<Id> earlier;
        // The stream puts a start after the last end.
        if (point.kind == Step::WAIT) {
            earlier.insert(point.previous);
        }
        for (const Arrival &arrival : point.arrivals) {
            if (arrival.store != 0 && !history.IsHosts(arrival.store)) {
                earlier.insert(NodeOfFlag(arrival));
            } else {
                Gather(arrival, earlier);
            }
        }
        for (const Id node : earlier) {
            Order(node, id);
        }
    }

    Id NodeOfFlag(const Arrival &arrival) {
        Id &set = flags_[arrival.store];
        if (set == 0) {
            const Access &store = history.accesses[arrival.store];
            set = Add({store.run, arrival.store, Step::SET, store.stack, store.address, 0, store.bytes, store.atomic});
            std::set<Id> earlier;
            Gather(arrival, earlier);
            for (auto [task, last] = tasksOfFlag_.equal_range(arrival.store); task != last; ++task) {
                earlier.insert(task->second);
            }
            for (const Id node : earlier) {
                Order(node, set);
            }
        }
        return set;
    }

    std::vector<Node> nodes_;
    std::vector<uint64_t> edges_;
    std::vector<std::array<std::vector<Link>, ALL_PIPES>> chains_;  // by run and pipe
    std::vector<uint64_t> ubUsed_;                                  // by rank
    std::unordered_map<Tick, Id> flags_;
    std::multimap<Tick, Id> tasksOfFlag_;
};

}  // namespace hcclcheck::aiv
