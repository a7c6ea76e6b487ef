// Unsigned cells of 1, 2, 4 or 8 bytes, for the sandpile's kernels.

// Pass a constant `bytes` where speed matters: otherwise the branches keep several loads from overlapping.
FUNCTION u64 load_cell(GLOBAL const char* cells, i64 at, int bytes) {
  if (bytes == 1) return ((GLOBAL const u8*)cells)[at];
  if (bytes == 2) return ((GLOBAL const u16*)cells)[at];
  return bytes == 4 ? ((GLOBAL const u32*)cells)[at] : ((GLOBAL const u64*)cells)[at];
}

FUNCTION void store_cell(GLOBAL char* cells, i64 at, int bytes, u64 height) {
  if (bytes == 1) ((GLOBAL u8*)cells)[at] = (u8)height;
  if (bytes == 2) ((GLOBAL u16*)cells)[at] = (u16)height;
  if (bytes == 4) ((GLOBAL u32*)cells)[at] = (u32)height;
  if (bytes == 8) ((GLOBAL u64*)cells)[at] = height;
}
