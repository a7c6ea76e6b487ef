// A block of lines is laid out word by word: word w of line l is entry w * lines + l. Vectors are then full
// whether the lines are few and long or many and short, and the next word is always `lines` entries on.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/percolation/tile.cpp"
#include "codelets/percolation/tile.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/percolation/bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::percolation::HWY_NAMESPACE {
namespace {

Index lines_in_block(Extent words) {
  const Index lines = std::max<Index>(1, kBlockWords / words.width);
  return std::min(words.height, lines < kLanes ? lines : lines - lines % kLanes);
}

// The length of each of a block's arrays. Lines get one extra word, for the copy that `close_rings` makes.
Index array_words(Index width, Index lines) { return round_up((width + 1) * lines, kLanes) + kLanes; }
constexpr Index kArrays = 4 + 2 * Streams::kStateWords;

class Block {
 public:
  Block(const TileJob& job, Index top, Index lines)
      : job_(job),
        words_(job.words.window({0, top, job.words.width(), top + lines})),
        lines_(lines),
        whole_ring_(job.owned == job.ring.words()),
        last_word_(job.ring.words() - 1 - job.first_word),
        ends_(job.ring),
        last_sites_(job.ring.last_sites()),
        wet_(reinterpret_cast<Word*>(job.workspace)) {
    const Index length = array_words(words_.width(), lines);
    Word* line_of = wet_ + length;
    Word* word_of = line_of + length;
    std::fill_n(wet_, 3 * length, 0);
    for (Index word = 0; word < words_.width(); ++word) {
      const Index in_ring = word > last_word_ ? word - last_word_ - 1 : job.first_word + word;
      for (Index line = 0; line < lines; ++line) {
        wet_[word * lines + line] = words_(line, word);
        line_of[word * lines + line] = job.first_line + top + line;
        word_of[word * lines + line] = in_ring;
      }
    }
    if (job.wet_sites != nullptr) {
      counted_ = wet_ + (kArrays - 1) * length;
      std::fill_n(counted_, length, 0);
      std::fill_n(counted_, job.owned * lines, ~Word{0});
      if (last_word_ < job.owned) std::fill_n(counted_ + last_word_ * lines, lines, last_sites_);
    }
    for (const Word plane : {0, 1}) {
      Word* state = word_of + (1 + plane * Streams::kStateWords) * length;
      planes_[plane] = {
          Chance(job.thresholds.chances[plane]), job.thresholds.seed, plane, line_of, word_of, state};
    }
  }

  // Returns the steps taken.
  Index run() {
    Index done = 0;
    while (done < job_.steps) {
      const Index row = job_.row + done;
      const Index rows = std::min(kStreamRows - row % kStreamRows, job_.steps - done);
      const Index width = std::min(words_.width(), job_.owned + halo_words(job_.ring, job_.steps - done));
      if (!any_wet(width * lines_)) break;
      planes_[0].start(row, width * lines_);
      if (job_.thresholds.kind != Kind::site) planes_[1].start(row, width * lines_);
      switch (job_.thresholds.kind) {
        case Kind::site: step_rows<Kind::site>(row, rows, width); break;
        case Kind::bond: step_rows<Kind::bond>(row, rows, width); break;
        case Kind::domany_kinzel: step_rows<Kind::domany_kinzel>(row, rows, width); break;
      }
      done += rows;
    }
    for (Index word = 0; word < job_.owned; ++word) {
      const Word sites = word == last_word_ ? last_sites_ : ~Word{0};
      for (Index line = 0; line < lines_; ++line) words_(line, word) = wet_[word * lines_ + line] & sites;
    }
    return done;
  }

 private:
  bool any_wet(Index count) const {
    return std::any_of(wet_, wet_ + count, [](Word word) { return word != 0; });
  }

  // Within a halo, the first word comes straight after the last.
  HWY_INLINE void close_rings(Index width) const {
    Word* last = wet_ + last_word_ * lines_;
    if (whole_ring_) {
      ends_.close(last, wet_, lines_);
    } else if (job_.ring.sites_in_last_word() < kWordBits && last_word_ + 1 < width) {
      ends_.close(last, last + lines_, lines_);
    }
  }

  template <Kind TheKind>
  HWY_NOINLINE void step_rows(Index first_row, Index rows, Index width) const {
    const Index count = width * lines_;
    Word* const wet = wet_;
    const Word* const following = wet + lines_;
    for (Index row = first_row; row < first_row + rows; ++row) {
      close_rings(width);
      for (Index i = 0; i < count; i += kLanes) {
        const Vector u = planes_[0].next(i, row);
        const Vector v = TheKind == Kind::site ? u : planes_[1].next(i, row);
        const Vector a = hn::Load(Tag(), wet + i);
        const Vector b = next_sites(a, hn::LoadU(Tag(), following + i));
        const Vector next = TheKind == Kind::site   ? hn::And(hn::Or(a, b), u)
                            : TheKind == Kind::bond ? hn::OrAnd(hn::And(a, u), b, v)
                                                    : hn::OrAnd(hn::And(hn::Xor(a, b), u), hn::And(a, b), v);
        hn::Store(next, Tag(), wet + i);
      }
      if (counted_ != nullptr)
        job_.wet_sites[row - job_.row] += count_wet(wet, counted_, job_.owned * lines_);
    }
  }

  const TileJob& job_;
  const View<Word> words_;
  const Index lines_;
  const bool whole_ring_;
  const Index last_word_;  // the index of the ring's last word, counted from the tile's first
  const RingEnds ends_;
  const Word last_sites_;
  Word* const wet_;
  Word* counted_ = nullptr;  // the bits of `wet_` that are owned sites
  std::array<Streams, 2> planes_;
};

}  // namespace

Index advance_tile(const TileJob& job) {
  const Index block_lines = lines_in_block(job.words.extent());
  Index taken = 0;
  for (Index top = 0; top < job.words.height(); top += block_lines) {
    const Index lines = std::min(block_lines, job.words.height() - top);
    taken += lines * Block(job, top, lines).run();
  }
  return taken;
}

Index workspace_bytes(Extent words) {
  return kArrays * array_words(std::max(words.width, 2 * kBlockWords), 1) * Index{sizeof(Word)};
}

}  // namespace scree::percolation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::percolation {

HWY_EXPORT(workspace_bytes);
Index workspace_bytes(Extent words) noexcept { return HWY_DYNAMIC_DISPATCH(workspace_bytes)(words); }

HWY_EXPORT(advance_tile);
Index advance_tile(const TileJob& job) noexcept { return HWY_DYNAMIC_DISPATCH(advance_tile)(job); }

}  // namespace scree::percolation
#endif
