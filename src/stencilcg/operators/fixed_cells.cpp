#include "stencilcg/operators/fixed_cells.hpp"

#include "stencilcg/kernels/launch.hpp"
#include "stencilcg/kernels/segments.hpp"
#include "stencilcg/runtime/allocation.hpp"

namespace stencilcg {
namespace {

/// Returns how many words are not zero.
template <class Scalar>
Index pack_bits(const ExecutionSpace& space, const Field<Scalar>& marks, const Layout& layout,
                std::uint32_t* words) {
  constexpr int word_bits = FixedMask::word_bits;
  const Scalar* const values = marks.data();
  const Index stride = marks.layout().column_stride;
  const Index size = layout.size();
  Index marked = 0;
  Kokkos::parallel_reduce(
      "stencilcg::fixed::pack", RangePolicy(space, 0, divide_up(size, word_bits)),
      KOKKOS_LAMBDA(Index n, Index & partial) {
        const Index first = n * word_bits;
        const Index end = first + word_bits < size ? first + word_bits : size;
        std::uint32_t word = 0;
        for (Index column = first / layout.column_stride; column * layout.column_stride < end;
             ++column) {
          // In bits of this word.
          const Index bottom = column * layout.column_stride - first;
          const Index top = bottom + layout.extents.zdim;
          const Scalar* const from = values + column * stride - bottom;
          const auto last = static_cast<int>(top < word_bits ? top : word_bits);
          for (int bit = bottom > 0 ? static_cast<int>(bottom) : 0; bit < last; ++bit) {
            word |= static_cast<std::uint32_t>(from[bit] != 0) << bit;
          }
        }
        words[n] = word;
        partial += word != 0 ? 1 : 0;
      },
      marked);
  return marked;
}

template <class Scalar>
struct CopySome : PointwiseKernel<Scalar, 0> {
  FixedMask mask;
  bool fixed;
  const Scalar* from;
  Scalar* to;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, Column /*column*/, Sums& /*sums*/) const {
    const std::uint32_t bits = mask.bits(site.offset);
    site.store(to, drop_lanes(site.load(from), fixed ? ~bits : bits));
  }
};

}  // namespace

template <class Scalar>
FixedCells::FixedCells(const ExecutionSpace& space, const Field<Scalar>& marks,
                       const Layout& layout)
    : layout_(layout) {
  marks.exchange_halo(space);
  const auto words = allocate<decltype(words_)>("stencilcg::fixed",
                                                divide_up(layout_.size(), FixedMask::word_bits));
  const Index marked = pack_bits(space, marks, layout, words.data());
  if (marks.grid().ranks().any(marked > 0)) words_ = words;
}

template <class Scalar>
void FixedCells::mark(const ExecutionSpace& space, bool free, Field<Scalar>& field) const {
  const Grid& grid = field.grid();
  const auto cells = field.cells();
  const Layout layout = layout_;
  const FixedMask fixed = mask();
  for_each_segment(
      space, "stencilcg::fixed::unpack", Patch::whole(grid.local()), {0, grid.whole().zdim},
      KOKKOS_LAMBDA(Index i, Index j, Interval segment) {
        Scalar* const column = &cells(i, j, 0);
        const Index bottom = layout.offset(i, j, 0);
        for (Index k = segment.begin; k < segment.end; ++k)
          column[k] = fixed.holds(bottom + k) == free ? 0 : 1;
      });
}

template <class Scalar>
void FixedCells::copy(const ExecutionSpace& space, bool fixed, const Field<Scalar>& from,
                      Field<Scalar>& to) const {
  require_same(from.grid(), to.grid(), "x");
  launch(space, "stencilcg::fixed::copy", to,
         CopySome<Scalar>{{}, mask(), fixed, from.data(), to.data()});
}

template FixedCells::FixedCells(const ExecutionSpace&, const Field<float>&, const Layout&);
template FixedCells::FixedCells(const ExecutionSpace&, const Field<double>&, const Layout&);
template void FixedCells::mark(const ExecutionSpace&, bool, Field<float>&) const;
template void FixedCells::mark(const ExecutionSpace&, bool, Field<double>&) const;
template void FixedCells::copy(const ExecutionSpace&, bool, const Field<float>&,
                               Field<float>&) const;
template void FixedCells::copy(const ExecutionSpace&, bool, const Field<double>&,
                               Field<double>&) const;

}  // namespace stencilcg
