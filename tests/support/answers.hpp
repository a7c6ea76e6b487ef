// Known results for the named starts. Up to size 512, the hashes and counts are EasyPAP's own.
#pragma once

#include <array>
#include <cstdint>

#include "scree/geometry/rect.hpp"

namespace scree::test {

struct Answer {
  const char* start;
  Index size;                    // with the ring
  Index synchronous_iterations;  // 0 if not known
  Index row_by_row_iterations;   // 0 if not known
  std::uint64_t grains;
  std::uint64_t topplings;
  const char* hash;

  Extent cells() const { return {size - 2, size - 2}; }
};

inline constexpr std::array kAnswers{
    Answer{"4partout", 32, 242, 138, 2136, 54524,
           "e73d0d4d6a19e0ce3f52ea756730ce5495fcc0935fe362cdacc0831ef47a9917"},
    Answer{"4partout", 64, 1025, 541, 9248, 925336,
           "fe69338ca0fb49895ad92ed0a5320fbee068b8a9dcb0e9886f1a120182051ea5"},
    Answer{"4partout", 128, 4243, 2199, 38344, 15248012,
           "370a6d119fdf0c4275697717fbef4a77c8161171945ca413bb822fb2051aba02"},
    Answer{"4partout", 256, 17036, 8649, 157064, 247380248,
           "d01a8a46417f393520742b8bd4b4c7334a6e47dc43c4288ea7a73fa7b73bd220"},
    Answer{"4partout", 512, 69191, 34938, 633624, 3989815624,
           "2d2647fd7da74594af5fe77264abbbd262a6fb3dee9797b4faea1887dac8fa6b"},
    Answer{"4partout", 1024, 276199, 0, 2547736, 64051636348,
           "ab52d48390654a6dad74de6f0b243316cea6f0f4c029e64ee96324cd9e63be1f"},
    Answer{"4partout", 2048, 0, 0, 10216640, 1026648768968,
           "145e072f26025a5ec7f679742f0e28f8bcbd6f175306850f3efbbdda7aedcaf5"},
    Answer{"alea", 32, 651, 326, 1863, 257013,
           "efbb52d92b5bf910e968f6a8cf197e2b09d2ad639a8745fb7c9d3ba438387ff3"},
    Answer{"alea", 64, 1002, 498, 7081, 638594,
           "274543ec68870f69dd24e5553b4f29813326a8cba628e4e86f8669f5be237ccc"},
    Answer{"alea", 128, 3060, 1536, 26673, 4957761,
           "639fee8158f7339a564af03b4156ded4f18514ef06b3205451c83b45b0dea665"},
    Answer{"alea", 256, 4715, 2407, 87646, 18273980,
           "f2e194cd54566f9295b504d80fadc7e4880a9ebe0f0671db0b113632e0522f29"},
    Answer{"alea", 512, 3747, 1839, 185153, 24175099,
           "2d0f77a5ae234b2ce2c00ffa317f7c77e29404a3d050b897b8b242ff17bcb408"},
    Answer{"big", 32, 1346, 680, 1858, 6995108,
           "013066c7cdbe9dfbf163e0d6d4250d5d1310bcbcbcf3ccdfe8578bfc79680561"},
    Answer{"big", 64, 4059, 2038, 8132, 28045573,
           "5f7a814464f5208f421a760b7ef6b71855299776670c1b7db38898b7cadf72e7"},
    Answer{"big", 128, 11459, 5726, 34670, 99126265,
           "76e257bc2d93ff501d2cd5bfc1379d430190060cba4a1402759dfd3b6f68972a"},
    Answer{"big", 256, 20522, 10323, 100000, 178641503,
           "362f275879cb57c54e16ac7add62413beaebeac5a9448c598a104c6f289089f9"},
    Answer{"big", 512, 20522, 10323, 100000, 178641503,
           "f55780d39e969c5455e4a20c28f5cf0c914028e3a263d42fac85653266f1b0cc"},
    Answer{"DIM", 32, 27, 14, 576, 1043, "62313ec6ef141dc68b0d4cbf01de03455cb84e50def5cb4ab7997b3bf6bef50e"},
    Answer{"DIM", 64, 122, 63, 2304, 15158,
           "4a85dfa386d89d80c3baf916b39ce6fbb9f3fcbde37ff83841680b2df8ff9e58"},
    Answer{"DIM", 128, 412, 225, 9216, 239451,
           "6bfe56653b7c6e660f987a7d316361b36182cc4e4efc49feeecedaf01438da0c"},
    Answer{"DIM", 256, 1721, 888, 36864, 3796294,
           "f1a493d1d76eaf05814206c37f77c9047fb7959df517b43ca281b9bb4f0a89c0"},
    Answer{"DIM", 512, 7495, 3737, 147456, 59687234,
           "75df3ec4960162acf201d7b8b9351dd03d073e4e6399f80c139cc95dba52ed36"},
    Answer{"spirals", 32, 13, 2, 1008, 333,
           "3c89cef20e715780d14e5a18bd2b633055a791008c7592d4f9104cc8d027b079"},
    Answer{"spirals", 64, 42, 17, 5350, 1775,
           "cce2c41af0168bb65bf4c8001f0eadb60ad3c7ba86aee3eba7d43237c5f40f80"},
    Answer{"spirals", 128, 158, 71, 20232, 6732,
           "6de0ff292188ed0a79a679e11764a8e7896382712eac08c3787d2654327673d7"},
    Answer{"spirals", 256, 582, 275, 89866, 29939,
           "a686031cd51d060fedfe223f5b95582b899a64bde367994e05f4edfd8e33cb4a"},
    Answer{"spirals", 512, 2198, 1067, 327418, 109123,
           "ccbdbaa53a2d3195edc913f09f5f4dbc2b096ceac0646655c1ccaf6fddbc2838"},
};

}  // namespace scree::test
