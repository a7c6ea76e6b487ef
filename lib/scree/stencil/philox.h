// A rule's random numbers: Philox4x32-10, in the C that C++, CUDA and OpenCL share.
// The file that includes it defines scree_u32, scree_u64 and SCREE_FUNCTION.

// Philox's first two words, or its last two. The earlier is the high half, as in the key. Its rounds are
// written out, so that a loop over cells is vectorised.
SCREE_FUNCTION scree_u64 scree_philox(scree_u32 a, scree_u32 b, scree_u32 c, scree_u32 d, scree_u64 key,
                                      int is_last) {
  scree_u32 first = (scree_u32)(key >> 32);
  scree_u32 second = (scree_u32)key;
#define SCREE_ROUND                                    \
  {                                                    \
    const scree_u64 low = (scree_u64)a * 0xD2511F53U;  \
    const scree_u64 high = (scree_u64)c * 0xCD9E8D57U; \
    a = (scree_u32)(high >> 32) ^ b ^ first;           \
    b = (scree_u32)high;                               \
    c = (scree_u32)(low >> 32) ^ d ^ second;           \
    d = (scree_u32)low;                                \
    first += 0x9E3779B9U;                              \
    second += 0xBB67AE85U;                             \
  }
#define SCREE_FIVE_ROUNDS SCREE_ROUND SCREE_ROUND SCREE_ROUND SCREE_ROUND SCREE_ROUND
  SCREE_FIVE_ROUNDS
  SCREE_FIVE_ROUNDS
#undef SCREE_FIVE_ROUNDS
#undef SCREE_ROUND
  return is_last ? (scree_u64)c << 32 | d : (scree_u64)a << 32 | b;
}

// The bits of a double in [1, 2), 52 of them random. Two columns share a counter.
SCREE_FUNCTION scree_u64 scree_draw(int column, int row, int layer, int number, scree_u64 key) {
  const scree_u64 words = scree_philox((scree_u32)column >> 1, (scree_u32)row, (scree_u32)layer,
                                       (scree_u32)number, key, column & 1);
  return (scree_u64)0x3FF << 52 | words >> 12;
}
