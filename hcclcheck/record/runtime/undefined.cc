// What the compiler's checks call when they find undefined behaviour. build/flags.py turns them on.
#include <cstring>

#include "guards.h"
#include "report.h"

using namespace hcclcheck;

namespace {

// The next two are laid out as the compiler does it.
struct Type {
    uint16_t kind;
    uint16_t signAndWidth;
    char name[1];
};

struct BoundsCheck {
    const char *file;
    uint32_t line, column;
    const Type *array, *index;
};

constexpr struct {
    const char *finding, *words;
} PLACES[] = {
    {"heap-buffer-overflow", "outside a block of the heap, such as a vector's elements"},
    {"stack-buffer-overflow", "outside a local variable or array"},
    {"stack-buffer-underflow", "outside a local variable or array"},
    {"dynamic-stack-buffer-overflow", "outside a local variable or array"},
    {"global-buffer-overflow", "outside a static variable or array"},
    {"heap-use-after-free", "memory that has been freed"},
    {"stack-use-after-scope", "a local variable whose scope has ended"},
};

[[noreturn]] void Undefined(const std::string &what) { Crash(what + "; that is undefined behaviour"); }

std::string Number(const Type &type, uint64_t value) {
    const int unusedBits = 64 - (1 << (type.signAndWidth >> 1));
    if ((type.signAndWidth & 1) == 0 || unusedBits < 0) {
        return std::to_string(value);
    }
    return std::to_string(static_cast<int64_t>(value << unusedBits) >> unusedBits);
}

}  // namespace

// libstdc++ calls this if an assertion fails. Before version 12 it prints the assertion and aborts.
[[noreturn]] void OnAssertion(const char *, int, const char *,
                              const char *) asm("_ZSt21__glibcxx_assert_failPKciS0_S0_");
void OnAssertion(const char *, int, const char *, const char *condition) {
    if (strstr(condition, "size()") != nullptr && strchr(condition, '<') != nullptr) {
        Undefined("uses an index past the end of a vector, an array or a string");
    }
    Undefined(Format("breaks a condition of the standard library: %s", condition));
}

extern "C" {

// They are absent if the recorder is built without AddressSanitizer.
__attribute__((weak)) const char *__asan_get_report_description();
__attribute__((weak)) int __asan_get_report_access_type();

// Signals are left to the guards. What is harmless on a device, such as a leak, is no fault.
const char *__asan_default_options() {
    return "detect_leaks=0:detect_odr_violation=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:"
           "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:allocator_may_return_null=1:"
           "symbolize=0:malloc_context_size=0:quarantine_size_mb=1:thread_local_quarantine_size_kb=64:"
           "detect_stack_use_after_return=0:malloc_fill_byte=254:max_malloc_fill_size=16777216:"
           "verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1";
}

void __asan_on_error() {
    const char *finding = __asan_get_report_description();
    if (strcmp(finding, "out-of-memory") == 0 || strcmp(finding, "allocation-size-too-big") == 0) {
        OutOfMemory();
    }
    for (const auto &place : PLACES) {
        if (strcmp(finding, place.finding) == 0) {
            Undefined(Format("%s %s", __asan_get_report_access_type() == 0 ? "reads" : "writes", place.words));
        }
    }
    Undefined(Format("misuses memory (AddressSanitizer calls it %s)", finding));
}

void __ubsan_handle_out_of_bounds(const BoundsCheck *check, uint64_t index) {
    const char *array = check->array->name;
    const char *length = strchr(array, '[');
    // Such an array often stands for a longer one at the end of a struct. AddressSanitizer still guards it.
    if (length != nullptr && (length[1] == '0' || length[1] == '1' || length[1] == '*') && length[2] == ']') {
        return;
    }
    Undefined(Format("uses index %s of an array of the type %s", Number(*check->index, index).c_str(), array));
}

void __ubsan_handle_missing_return() { Undefined("reaches the end of this function with no return"); }
void __ubsan_handle_builtin_unreachable() { Undefined("reaches code that is marked as unreachable"); }
void __ubsan_handle_shift_out_of_bounds() { Undefined("shifts a number by more bits than its type allows"); }
void __ubsan_handle_add_overflow() { Undefined("overflows a signed integer in an addition"); }
void __ubsan_handle_sub_overflow() { Undefined("overflows a signed integer in a subtraction"); }
void __ubsan_handle_mul_overflow() { Undefined("overflows a signed integer in a multiplication"); }
void __ubsan_handle_negate_overflow() { Undefined("overflows a signed integer in a negation"); }
void __ubsan_handle_divrem_overflow(const void *, uint64_t, uint64_t divisor) {
    Undefined(divisor == 0 ? "divides by zero" : "overflows a signed integer in a division");
}

}  // extern "C"
