"""Rules in Python. Numba compiles one for a cell, LLVM puts that in a loop, and the engine runs it."""
