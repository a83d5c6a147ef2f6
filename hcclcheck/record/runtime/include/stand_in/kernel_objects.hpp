// The resources of a CCU kernel. An object is only a name for one.
//
// Copy construction gives a second name. Move assignment renames the left side. Only copy assignment is an instruction.
#pragma once

#include <vector>

#include "kernel_recorder.hpp"

namespace hcclcheck_ccu {

// Assigning it emits the instruction.
template <Kind result>
struct Sum {
    Handle left, right;
};

template <Kind kind>
struct Resource {
    Handle handle;

protected:
    Resource() : handle(New(kind)) {}
    explicit Resource(Handle named) : handle(named) {}
    Resource(Handle, uint32_t) { NotModelled("a resource that kernels share"); }
};

// A transfer reads the two registers that the pair was created with, even after a member has been renamed.
template <typename Address, typename Variable>
class Pair {
public:
    Address addr;
    Variable token;
    Handle handle = addr.handle;

protected:
    void CopyValues(const Pair &other) {
        Assign(handle, other.handle);
        Assign(ownToken_, other.ownToken_);
    }

    void Rename(const Pair &other) {
        addr.handle = other.addr.handle;
        token.handle = other.token.handle;
        handle = other.handle;
        ownToken_ = other.ownToken_;
    }

private:
    Handle ownToken_ = token.handle;
};

struct Named {
    Handle handle;
};

}  // namespace hcclcheck_ccu

namespace AscendC::ccu {

struct CondExpr {
    hcclcheck_ccu::Test test;
};

class Variable : public hcclcheck_ccu::Resource<hcclcheck_ccu::Kind::variable> {
public:
    using Sum = hcclcheck_ccu::Sum<hcclcheck_ccu::Kind::variable>;

    Variable() {}
    Variable(const Variable &) = default;
    explicit Variable(hcclcheck_ccu::Named named) : Resource(named.handle) {}
    explicit Variable(uint64_t shared, uint32_t index) : Resource(shared, index) {}

    void operator=(Variable &&other) noexcept { handle = other.handle; }
    void operator=(const Variable &other) const { hcclcheck_ccu::Assign(handle, other.handle); }
    void operator=(uint64_t value) const { hcclcheck_ccu::Assign(handle, hcclcheck_ccu::Constant(value)); }
    void operator=(Sum sum) const { hcclcheck_ccu::Add(handle, sum.left, sum.right); }
    void operator+=(const Variable &other) const { hcclcheck_ccu::Add(handle, handle, other.handle); }
    Sum operator+(const Variable &other) const { return {handle, other.handle}; }
    CondExpr operator==(uint64_t value) const { return {{handle, true, value}}; }
    CondExpr operator!=(uint64_t value) const { return {{handle, false, value}}; }

// Ascend 950 has none of the rest.
#define HCCLCHECK_NOT_MODELLED(Result, sign, Other)                                     \
    Result operator sign(Other) const {                                                 \
        hcclcheck_ccu::NotModelled("operator " #sign " of ccu::Variable with " #Other); \
    }
#define HCCLCHECK_ARITHMETIC(sign, Other)    \
    HCCLCHECK_NOT_MODELLED(Sum, sign, Other) \
    HCCLCHECK_NOT_MODELLED(void, sign## =, Other)
#define HCCLCHECK_COMPARISON(sign)                   \
    HCCLCHECK_NOT_MODELLED(CondExpr, sign, uint64_t) \
    HCCLCHECK_NOT_MODELLED(CondExpr, sign, const Variable &)
    // clang-format off
    HCCLCHECK_ARITHMETIC(+, uint16_t)
    HCCLCHECK_ARITHMETIC(-, uint16_t)
    HCCLCHECK_ARITHMETIC(*, uint16_t)
    HCCLCHECK_ARITHMETIC(-, const Variable &)
    HCCLCHECK_ARITHMETIC(*, const Variable &)
    HCCLCHECK_ARITHMETIC(&, const Variable &)
    HCCLCHECK_ARITHMETIC(|, const Variable &)
    HCCLCHECK_ARITHMETIC(^, const Variable &)
    HCCLCHECK_ARITHMETIC(<<, const Variable &)
    HCCLCHECK_ARITHMETIC(>>, const Variable &)
    HCCLCHECK_COMPARISON(<)
    HCCLCHECK_COMPARISON(<=)
    HCCLCHECK_COMPARISON(>)
    HCCLCHECK_COMPARISON(>=)
    HCCLCHECK_NOT_MODELLED(CondExpr, ==, const Variable &)
    HCCLCHECK_NOT_MODELLED(CondExpr, !=, const Variable &)
    Sum operator~() const { hcclcheck_ccu::NotModelled("operator ~ of ccu::Variable"); }
    // clang-format on
#undef HCCLCHECK_COMPARISON
#undef HCCLCHECK_ARITHMETIC
#undef HCCLCHECK_NOT_MODELLED
};

class Address : public hcclcheck_ccu::Resource<hcclcheck_ccu::Kind::address> {
public:
    using Sum = hcclcheck_ccu::Sum<hcclcheck_ccu::Kind::address>;

    Address() {}
    Address(const Address &) = default;

    void operator=(Address &&other) noexcept { handle = other.handle; }
    void operator=(const Address &other) const { hcclcheck_ccu::Assign(handle, other.handle); }
    void operator=(const Variable &other) const { hcclcheck_ccu::Assign(handle, other.handle); }
    void operator=(uint64_t value) const { hcclcheck_ccu::Assign(handle, hcclcheck_ccu::Constant(value)); }
    void operator=(Sum sum) const { hcclcheck_ccu::Add(handle, sum.left, sum.right); }
    void operator+=(const Address &other) const { hcclcheck_ccu::Add(handle, handle, other.handle); }
    void operator+=(const Variable &other) const { hcclcheck_ccu::Add(handle, handle, other.handle); }
    Sum operator+(const Address &other) const { return {handle, other.handle}; }
    Sum operator+(const Variable &other) const { return {handle, other.handle}; }
    Sum operator+(uint16_t value) const { return {handle, hcclcheck_ccu::Constant(value)}; }
    friend Sum operator+(const Variable &left, const Address &right) { return {left.handle, right.handle}; }
};

class Event : public hcclcheck_ccu::Resource<hcclcheck_ccu::Kind::event> {
public:
    Event() {}
    Event(const Event &) = default;
    explicit Event(uint64_t shared, uint32_t index) : Resource(shared, index) {}
    void operator=(Event &&other) noexcept { handle = other.handle; }
};

class CcuBuffer : public hcclcheck_ccu::Resource<hcclcheck_ccu::Kind::buffer> {
public:
    CcuBuffer() {}
    CcuBuffer(const CcuBuffer &) = default;
    void operator=(CcuBuffer &&other) noexcept { handle = other.handle; }
};

class LocalAddr : public hcclcheck_ccu::Pair<Address, Variable> {
public:
    LocalAddr() {}
    LocalAddr(const LocalAddr &) = default;
    void operator=(const LocalAddr &other) { CopyValues(other); }
    void operator=(LocalAddr &&other) noexcept { Rename(other); }
};

class RemoteAddr : public hcclcheck_ccu::Pair<Address, Variable> {
public:
    RemoteAddr() {}
    RemoteAddr(const RemoteAddr &) = default;
    void operator=(const RemoteAddr &other) { CopyValues(other); }
    void operator=(RemoteAddr &&other) noexcept { Rename(other); }
};

template <typename T>
class Array {
public:
    explicit Array(uint32_t n) : items_(n) {}
    Array(Array &&) = default;
    Array &operator=(Array &&) = default;

    T &operator[](size_t index) { return items_.data()[Checked(index)]; }
    const T &operator[](size_t index) const { return items_.data()[Checked(index)]; }
    T *data() { return items_.data(); }
    const T *data() const { return items_.data(); }
    uint32_t size() const { return static_cast<uint32_t>(items_.size()); }

private:
    size_t Checked(size_t index) const { return hcclcheck_ccu::CheckedIndex(index, items_.size()); }

    std::vector<T> items_;
};

}  // namespace AscendC::ccu
