// What a kernel's source includes first. It makes all the C++ that follows device code, and names the GPU's
// instructions, so that Clang needs no CUDA toolkit. No kernel here waits for another warp.
#pragma once

// What is constexpr in the standard library is device code already. These are all else that setup calls.
__attribute__((device)) inline int abs(int value) { return __builtin_abs(value); }
__attribute__((device)) inline long abs(long value) { return __builtin_labs(value); }
__attribute__((device)) inline double rint(double value) { return __builtin_rint(value); }

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <chrono>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#pragma clang force_cuda_host_device begin

#include "devices/cuda/kernels/jobs.h"

#define TESSERA_KERNEL extern "C" __attribute__((global, launch_bounds(kBlockSize))) void

namespace tessera::cuda {

using namespace pipeline;

inline uint32_t threadInBlock() { return __nvvm_read_ptx_sreg_tid_x(); }
inline uint32_t lane() { return threadInBlock() % kWarpSize; }
inline uint32_t lanesBefore() { return (1u << lane()) - 1; }
inline uint32_t blockX() { return __nvvm_read_ptx_sreg_ctaid_x(); }
inline uint32_t blockY() { return __nvvm_read_ptx_sreg_ctaid_y(); }
inline uint32_t blockZ() { return __nvvm_read_ptx_sreg_ctaid_z(); }
inline uint32_t blocksX() { return __nvvm_read_ptx_sreg_nctaid_x(); }
inline uint32_t blocksY() { return __nvvm_read_ptx_sreg_nctaid_y(); }
inline uint32_t blocksZ() { return __nvvm_read_ptx_sreg_nctaid_z(); }
inline uint32_t threadInGrid() { return blockX() * kBlockSize + threadInBlock(); }

// All lanes of a warp call these together.
inline uint32_t ballot(bool holds) { return __nvvm_vote_ballot_sync(~0u, holds); }
inline bool any(bool holds) { return __nvvm_vote_any_sync(~0u, holds); }
inline void syncLanes() { __nvvm_bar_warp_sync(~0u); }  // between their accesses to shared memory
inline uint32_t fromLane(uint32_t value, uint32_t source) { return __nvvm_shfl_sync_idx_i32(~0u, value, source, 31); }
inline uint32_t fromPartner(uint32_t value, uint32_t flip) { return __nvvm_shfl_sync_bfly_i32(~0u, value, flip, 31); }

template <class Combine>
uint32_t overLanes(uint32_t value, const Combine& combine) {
#pragma unroll
    for (uint32_t flip = 1; flip < kWarpSize; flip *= 2) value = combine(value, fromPartner(value, flip));
    return value;
}

// Of a word that is not zero.
inline uint32_t highestBit(uint32_t bits) {
    asm("bfind.u32 %0, %0;" : "+r"(bits));
    return bits;
}
inline uint32_t lowestBit(uint32_t bits) { return highestBit(bits & -bits); }

inline int64_t multiplyAdd(int32_t a, int32_t b, int64_t sum) {
    asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(sum) : "r"(a), "r"(b));
    return sum;
}

// These keep the compiler from rewriting them as something slower.
inline uint32_t multiplyAdd(uint32_t a, uint32_t b, uint32_t sum) {
    asm("mad.lo.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

inline int32_t saturated(int64_t value) {
    int32_t low, high;
    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(value));
    return high == low >> 31 ? low : (high >> 31) ^ INT32_MAX;
}

template <class T>
T atomicAdd(T& sum, T amount) {
    return __atomic_fetch_add(&sum, amount, __ATOMIC_RELAXED);
}
inline void atomicOr(uint32_t& word, uint32_t bits) { __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED); }
inline void atomicMax(uint32_t& word, uint32_t value) { __atomic_fetch_max(&word, value, __ATOMIC_RELAXED); }

// What this thread has written, and has seen written, is there for the GPU, or for the host, before all that follows.
inline void fenceOnGpu() { asm volatile("membar.gl;" ::: "memory"); }
template <class T>
void tellHost(T* word, T value) {
    asm volatile("membar.sys;" ::: "memory");
    *static_cast<volatile T*>(word) = value;
}

inline void prefetch(const void* address) { asm volatile("prefetch.global.L1 [%0];" ::"l"(address)); }

// One wide access, where the compiler would take the members one by one.
using Quadword = uint32_t __attribute__((vector_size(16)));

template <class T>
T loadWhole(const T& source) {
    return std::bit_cast<T>(*reinterpret_cast<const Quadword*>(&source));
}

template <class T>
void storeWhole(T& destination, const std::type_identity_t<T>& value) {
    *reinterpret_cast<Quadword*>(&destination) = std::bit_cast<Quadword>(value);
}

// The last in this span of sorted items that begins at or before `number`.
template <class Item>
uint32_t lastAtOrBefore(const Item* items, Span span, uint32_t Item::*first, uint32_t number) {
    while (span.end - span.begin > 1) {
        const uint32_t middle = (span.begin + span.end) / 2;
        span = items[middle].*first <= number ? Span{middle, span.end} : Span{span.begin, middle};
    }
    return span.begin;
}

// ---- Calls into generated code. The host pastes it in place of the mark, and arguments pass through these registers.

[[gnu::always_inline]] inline void declareCallRegisters(const Round& round) {
    asm volatile(".reg .b64 %pointer<4>, %arrays;\n.reg .b32 %input<16>, %output<16>;");
    const uint32_t warp = (blockY() * blocksX() * kBlockSize + threadInGrid()) / kWarpSize;
    asm volatile("mov.b64 %%arrays, %0;" ::"l"(round.arrays + (warp * round.arrayBytesPerWarp + 4 * lane())));
}

template <size_t kIndex>
[[gnu::always_inline]] inline void passWord(uint32_t word) {
    asm volatile("mov.b32 %%input%0, %1;" ::"n"(kIndex), "r"(word));
}

template <size_t kIndex = 0, class Call, class... Pointers>
[[gnu::always_inline]] inline void passArguments(const Call& call, const void* pointer, const Pointers*... more) {
    asm volatile("mov.b64 %%pointer%0, %1;" ::"n"(kIndex), "l"(pointer));
    if constexpr (sizeof...(more) != 0) {
        passArguments<kIndex + 1>(call, more...);
    } else {
        const auto words = std::bit_cast<std::array<uint32_t, sizeof call / 4>>(call);
        [&]<size_t... kWords>(std::index_sequence<kWords...>) { (passWord<kWords>(words[kWords]), ...); }
        (std::make_index_sequence<sizeof call / 4>());
    }
}

template <size_t kIndex = 0>
[[gnu::always_inline]] inline uint32_t result() {
    uint32_t value;
    asm volatile("mov.b32 %0, %%output%1;" : "=r"(value) : "n"(kIndex));
    return value;
}

#define TESSERA_PASTE(name) asm volatile("PASTE(" #name ")" ::: "memory")
#define TESSERA_CALL(name, ...)     \
    ({                              \
        passArguments(__VA_ARGS__); \
        TESSERA_PASTE(name);        \
        result();                   \
    })

}  // namespace tessera::cuda
