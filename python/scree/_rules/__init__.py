"""Rules in Python: Numba compiles a rule for one cell, LLVM puts that in a loop over rows, and the engine runs it."""
