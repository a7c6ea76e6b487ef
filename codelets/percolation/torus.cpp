// A block of tori is laid out word by word, and within that line by line: word w of line j of torus t is
// entry (w * (lines + 1) + j) * tori + t. A copy of the first line follows the last, and one of the first
// word the last.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/percolation/torus.cpp"
#include "codelets/percolation/torus.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/percolation/bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::percolation::HWY_NAMESPACE {
namespace {

constexpr Index kTorusPlanes = 3;
constexpr Index kTorusArrays = 5 + kTorusPlanes * Streams::kStateWords;

Index tori_in_block(Ring ring, Index lines) {
  return std::max<Index>(1, kBlockWords / (ring.words() * (lines + 1)));
}
Index torus_array_words(Ring ring, Index lines, Index tori) {
  return round_up(((ring.words() + 1) * (lines + 1) + 1) * tori, kLanes) + kLanes;
}

class TorusBlock {
 public:
  TorusBlock(const TorusJob& job, Index first, Index tori)
      : job_(job),
        ring_words_(job.ring.words()),
        words_(job.words.window({first * ring_words_, 0, (first + tori) * ring_words_, job.words.height()})),
        tori_(tori),
        last_sites_(job.ring.last_sites()),
        stride_((words_.height() + 1) * tori),
        wet_(reinterpret_cast<Word*>(job.workspace)) {
    const Index length = torus_array_words(job.ring, words_.height(), tori);
    Word* torus_of = wet_ + length;
    Word* word_of = torus_of + length;
    Word* third_word_of = word_of + length;
    std::fill_n(wet_, 4 * length, 0);
    for (Index line = 0; line < words_.height(); ++line) {
      const Index first_word = (job.first_line + line) % job.torus_lines * ring_words_;
      for_each_word(line, [&](Index entry, Index torus, Index word) {
        wet_[entry] = words_(line, torus * ring_words_ + word);
        torus_of[entry] = job.first_torus + first + torus;
        word_of[entry] = first_word + word;
        third_word_of[entry] = kMostTorusWords + first_word + word;
      });
    }
    if (job.wet_sites != nullptr) {
      counted_ = wet_ + (kTorusArrays - 1) * length;
      std::fill_n(counted_, length, 0);
      for (Index line = 0; line < job.owned; ++line)
        for_each_word(line,
                      [&](Index entry, Index /*torus*/, Index word) { counted_[entry] = sites_in(word); });
    }
    const double p = job.thresholds.chances[0];
    for (Word plane = 0; plane < kTorusPlanes; ++plane) {
      planes_[plane] = {Chance(plane == 0 ? p : chance_of_pair(p)),
                        job.thresholds.seed,
                        plane % 2,
                        torus_of,
                        plane < 2 ? word_of : third_word_of,
                        wet_ + (4 + plane * Streams::kStateWords) * length,
                        kTorusStreamRows};
    }
  }

  // Returns the steps taken.
  Index run() {
    const bool has_bonds = job_.thresholds.kind == Kind::bond;
    const Index count = ring_words_ * stride_;
    Index done = 0;
    while (done < job_.steps && std::any_of(wet_, wet_ + count, [](Word word) { return word != 0; })) {
      const Index row = job_.row + done;
      const Index rows = std::min(kTorusStreamRows - row % kTorusStreamRows, job_.steps - done);
      for (Index plane = 0; plane < (has_bonds ? kTorusPlanes : 1); ++plane) planes_[plane].start(row, count);
      has_bonds ? step_rows<true>(row, rows) : step_rows<false>(row, rows);
      done += rows;
    }
    for (Index line = 0; line < job_.owned; ++line) {
      for_each_word(line, [&](Index entry, Index torus, Index word) {
        words_(line, torus * ring_words_ + word) = wet_[entry] & sites_in(word);
      });
    }
    return done;
  }

 private:
  Word sites_in(Index word) const { return word + 1 == ring_words_ ? last_sites_ : ~Word{0}; }

  template <class Action>
  HWY_INLINE void for_each_word(Index line, const Action& action) const {
    for (Index torus = 0; torus < tori_; ++torus) {
      for (Index word = 0; word < ring_words_; ++word)
        action(word * stride_ + line * tori_ + torus, torus, word);
    }
  }

  template <bool kHasBonds>
  HWY_NOINLINE void step_rows(Index first_row, Index rows) const {
    const Index tori = tori_;
    const Index stride = stride_;
    const Index count = ring_words_ * stride;
    const bool is_whole = job_.owned == words_.height();
    const RingEnds ends(job_.ring);
    Word* const wet = wet_;
    for (Index row = first_row; row < first_row + rows; ++row) {
      for (Word* lines = wet; is_whole && lines < wet + count; lines += stride) {
        if (tori == 1) {
          lines[stride - 1] = lines[0];
        } else {
          std::copy_n(lines, tori, lines + stride - tori);
        }
      }
      ends.close(wet + count - stride, wet, stride);
      for (Index i = 0; i < count; i += kLanes) {
        const Vector a = hn::Load(Tag(), wet + i);
        const Vector c = hn::LoadU(Tag(), wet + i + tori);
        const Vector after_a = hn::LoadU(Tag(), wet + i + stride);
        const Vector after_c = hn::LoadU(Tag(), wet + i + stride + tori);
        const Vector u = planes_[0].next(i, row);
        if constexpr (kHasBonds) {
          Vector odd = next_sites(a, after_a);
          const Vector d = next_sites(c, after_c);
          const Vector pair = bit_logic::HWY_NAMESPACE::add_bits(odd, a, c);
          const Vector by_pairs =
              hn::OrAnd(hn::And(pair, planes_[1].next(i, row)), hn::And(odd, d), planes_[2].next(i, row));
          hn::Store(hn::OrAnd(by_pairs, hn::Xor(odd, d), u), Tag(), wet + i);
        } else {
          const Vector either = hn::Or(a, c);
          hn::Store(hn::And(hn::Or(either, next_sites(either, hn::Or(after_a, after_c))), u), Tag(), wet + i);
        }
      }
      if (counted_ != nullptr) job_.wet_sites[row - job_.row] += count_wet(wet, counted_, count);
    }
  }

  const TorusJob& job_;
  const Index ring_words_;
  const View<Word> words_;
  const Index tori_;
  const Word last_sites_;
  const Index stride_;  // from a word to the next of its ring
  Word* const wet_;
  Word* counted_ = nullptr;  // the bits of `wet_` that are owned sites
  std::array<Streams, kTorusPlanes> planes_;
};

}  // namespace

Index advance_tori(const TorusJob& job) {
  const Index all = job.words.width() / job.ring.words();
  const Index in_block = tori_in_block(job.ring, job.words.height());
  Index taken = 0;
  for (Index first = 0; first < all; first += in_block) {
    const Index tori = std::min(in_block, all - first);
    taken += tori * TorusBlock(job, first, tori).run();
  }
  return taken;
}

// A block of several tori is at most three times its words.
Index torus_workspace_bytes(Ring ring, Index lines) {
  return kTorusArrays * (torus_array_words(ring, lines, 1) + 3 * kBlockWords) * Index{sizeof(Word)};
}

}  // namespace scree::percolation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::percolation {

HWY_EXPORT(torus_workspace_bytes);
Index torus_workspace_bytes(Ring ring, Index lines) noexcept {
  return HWY_DYNAMIC_DISPATCH(torus_workspace_bytes)(ring, lines);
}

HWY_EXPORT(advance_tori);
Index advance_tori(const TorusJob& job) noexcept { return HWY_DYNAMIC_DISPATCH(advance_tori)(job); }

}  // namespace scree::percolation
#endif
