// A rule's random numbers: Philox4x32-10, in the C that C++, CUDA and OpenCL share.
// The file that includes it defines scree_u32, scree_u64 and SCREE_FUNCTION.

typedef struct {
  scree_u32 first, second;
} ScreeKey;

// The first two of Philox's four words. Its rounds are written out, so that a loop over cells is vectorised.
SCREE_FUNCTION ScreeKey scree_philox(scree_u32 a, scree_u32 b, scree_u32 c, scree_u32 d, ScreeKey key) {
#define SCREE_ROUND                                    \
  {                                                    \
    const scree_u64 low = (scree_u64)a * 0xD2511F53U;  \
    const scree_u64 high = (scree_u64)c * 0xCD9E8D57U; \
    a = (scree_u32)(high >> 32) ^ b ^ key.first;       \
    b = (scree_u32)high;                               \
    c = (scree_u32)(low >> 32) ^ d ^ key.second;       \
    d = (scree_u32)low;                                \
    key.first += 0x9E3779B9U;                          \
    key.second += 0xBB67AE85U;                         \
  }
#define SCREE_FIVE_ROUNDS SCREE_ROUND SCREE_ROUND SCREE_ROUND SCREE_ROUND SCREE_ROUND
  SCREE_FIVE_ROUNDS
  SCREE_FIVE_ROUNDS
#undef SCREE_FIVE_ROUNDS
#undef SCREE_ROUND
  const ScreeKey words = {a, b};
  return words;
}

// The bits of a double in [1, 2), 52 of them random.
SCREE_FUNCTION scree_u64 scree_draw(int column, int row, int layer, int number, ScreeKey key) {
  const ScreeKey words =
      scree_philox((scree_u32)column, (scree_u32)row, (scree_u32)layer, (scree_u32)number, key);
  return (scree_u64)0x3FF << 52 | ((scree_u64)words.first << 32 | words.second) >> 12;
}
