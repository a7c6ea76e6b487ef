EXTRA_DIST += fuzz/readers.cpp fuzz/words.dict
