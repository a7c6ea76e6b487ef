// What the compilers must be told about a rule, and about the functions between it and its loop.
#pragma once

// Marks a rule's operator(), and the functions that it calls.
#ifdef __CUDACC__
#define SCREE_HOST_DEVICE __host__ __device__
#else
#define SCREE_HOST_DEVICE
#endif

// The loops are flattened. clang does that one level deep, and GCC stops at a function that is always
// inlined.
#ifdef __clang__
#define SCREE_INLINE __attribute__((always_inline)) inline
#else
#define SCREE_INLINE inline
#endif
