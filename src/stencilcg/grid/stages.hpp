#pragma once

// The two halves of a chained sweep's kernel, each as the kernel of a plain sweep.

#include "stencilcg/grid/backend.hpp"

namespace stencilcg::detail {

template <class Kernel>
struct UpdateStage : Kernel {
  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    site.store(this->target,
               this->update(site, column, site.around(this->source), this->fetch(site, true),
                            this->fixed_word(site), true, sums));
  }
};

template <class Kernel>
struct MeasureStage : Kernel {
  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    this->measure(site, column, site.around(this->target), this->fixed_word(site), sums);
  }
};

}  // namespace stencilcg::detail
