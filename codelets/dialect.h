// The C that the device kernels are written in. OpenCL, CUDA and a host emulation each compile the same text.
//
// A kernel runs in blocks of BLOCK_THREADS threads. It gets the device's workspace, and a struct that says
// where in it everything lies.
#ifndef SCREE_DIALECT_H
#define SCREE_DIALECT_H

#define BLOCK_THREADS 256
#define PRAGMA(text) _Pragma(#text)

#if defined(__OPENCL_C_VERSION__)

#pragma OPENCL FP_CONTRACT OFF
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"  // don't warn users of loops that were not unrolled
#endif
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef long i64;
#define KERNEL __kernel __attribute__((reqd_work_group_size(BLOCK_THREADS, 1, 1))) void
#define FUNCTION __attribute__((always_inline)) static inline
#define GLOBAL __global
#define SHARED __local
#define IN_SHARED __local  // marks a pointer into shared memory
#define THREAD ((int)get_local_id(0))
#define BLOCK ((i64)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ATOMIC_MAX atomic_max
#define MULTIPLY_HIGH mul_hi
#define LEADING_ZEROS(word) ((int)clz((u32)(word)))
#define ROTATE_LEFT(word, by) rotate((u32)(word), (u32)(by))
#define UNROLL PRAGMA(unroll)
#define UNROLL_BY(count) PRAGMA(unroll 1)  // unrolled barriers make PoCL compile slowly

#else

#include <cmath>
#include <cstdint>

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
#define GLOBAL
#define IN_SHARED
#define ROTATE_LEFT(word, by) ((word) << (by) | (word) >> (32 - (by)))

#if defined(__CUDACC__)
#define KERNEL __global__ __launch_bounds__(BLOCK_THREADS, 2) void
#define FUNCTION __device__ __forceinline__
#define SHARED __shared__
#define THREAD ((int)threadIdx.x)
#define BLOCK ((i64)blockIdx.x)
#define BARRIER __syncthreads
#define ATOMIC_MAX atomicMax
#define MULTIPLY_HIGH __umulhi
#define LEADING_ZEROS __clz
#define UNROLL PRAGMA(unroll)
#define UNROLL_BY(count) PRAGMA(unroll count)
#endif

#endif

// Columns [left, right) of rows [top, bottom).
struct Box {
  int left, top, right, bottom;
};

#endif
