// The residuals of a tile's last step, summed exactly in integers. It follows the rule's `scree_residual`.

typedef struct {
  int digits[kScreeDigits];
  double largest[kScreeThreads];
  double not_finite[kScreeThreads];
} ScreeTally;

SCREE_DEVICE void scree_add_digits(SCREE_SHARED int* digits, scree_u64 bits) {
  const int exponent = (int)(bits >> 52 & 0x7ff);
  const int shift = exponent > 0 ? exponent - 1 : 0;
  scree_u64 size = bits << 12 >> 12 | (scree_u64)(exponent > 0) << 52;
  int spare = shift % kScreeDigitBits;
  for (int digit = shift / kScreeDigitBits; size != 0; ++digit) {
    const int part = (int)(size << spare & ((1 << kScreeDigitBits) - 1));
    SCREE_ATOMIC_ADD(&digits[digit], bits >> 63 != 0 ? -part : part);
    size >>= kScreeDigitBits - spare;
    spare = 0;
  }
}

SCREE_DEVICE void scree_reduce(SCREE_GLOBAL unsigned char* workspace, const ScreeLaunch* p,
                               SCREE_SHARED ScreeTally* tally, int block, int thread) {
  if (thread < kScreeDigits) tally->digits[thread] = 0;
  SCREE_BARRIER();

  const ScreeBox owned = p->owned;
  const scree_i64 width = owned.high[0] - owned.low[0];
  const scree_i64 height = owned.high[1] - owned.low[1];
  const scree_i64 cells = width * height * (owned.high[2] - owned.low[2]);
  double largest = SCREE_AS_DOUBLE((scree_u64)0xfff << 52);
  double not_finite = 0;
  for (scree_i64 cell = (scree_i64)block * kScreeReducedCells + thread;
       cell < cells && cell < ((scree_i64)block + 1) * kScreeReducedCells; cell += kScreeThreads) {
    const scree_i64 place =
        scree_place(p, owned.low[0] + (int)(cell % width), owned.low[1] + (int)(cell / width % height),
                    owned.low[2] + (int)(cell / width / height));
    const double residual =
        scree_residual(workspace + p->rule, ((SCREE_GLOBAL const Cell*)(workspace + p->from))[place],
                       ((SCREE_GLOBAL const Cell*)(workspace + p->to))[place]);
    const scree_u64 bits = SCREE_DOUBLE_BITS(residual);
    if (residual > largest || residual != residual) largest = residual;
    if ((bits >> 52 & 0x7ff) == 0x7ff) {
      not_finite += residual;
    } else {
      scree_add_digits(tally->digits, bits);
    }
  }
  tally->largest[thread] = largest;
  tally->not_finite[thread] = not_finite;
  SCREE_BARRIER();

  SCREE_GLOBAL ScreeSums* sums = (SCREE_GLOBAL ScreeSums*)(workspace + p->sums) + block;
  if (thread < kScreeDigits) sums->digits[thread] = tally->digits[thread];
  if (thread != 0) return;
  for (int other = 1; other < kScreeThreads; ++other) {
    const double theirs = tally->largest[other];
    if (theirs > largest || theirs != theirs) largest = theirs;
    not_finite += tally->not_finite[other];
  }
  sums->largest = SCREE_DOUBLE_BITS(largest);
  sums->not_finite = SCREE_DOUBLE_BITS(not_finite);
}
