#include "stencilcg/sparse/masked_product.hpp"

#include <algorithm>
#include <random>

#include "support/backend.hpp"

namespace stencilcg::test {
namespace {

constexpr MaskStrategy strategies[] = {MaskStrategy::automatic, MaskStrategy::thread_per_row,
                                       MaskStrategy::lanes_per_row, MaskStrategy::compaction};

template <class Item>
Vector<Item> on_backend(std::vector<Item> items) {
  Vector<Item> vector("stencilcg::test::vector", items.size());
  Kokkos::deep_copy(vector, Kokkos::View<Item*, Kokkos::HostSpace>(items.data(), items.size()));
  return vector;
}

/// Small whole numbers, whose sums are exact in any order.
struct MaskedCase {
  std::vector<int> offsets{0};
  std::vector<int> indices;
  std::vector<double> values;
  std::vector<double> v;
  std::vector<Flag> mask;

  /// Every hundredth row is far longer than any vector of lanes, and some are empty.
  MaskedCase(int rows, int mean_entries, double marked) : v(37) {
    std::mt19937 random(rows + mean_entries);
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    for (double& value : v) value = below(4) == 0 ? below(9) - 4 : 0;
    for (int row = 0; row < rows; ++row) {
      for (int left = row % 100 == 7 ? 150 : below(2 * mean_entries + 1); left > 0; --left) {
        indices.push_back(below(static_cast<int>(v.size())));
        values.push_back(below(9) - 4);
      }
      offsets.push_back(static_cast<int>(indices.size()));
      mask.push_back(below(1000) < 1000 * marked ? 1 + below(3) : 0);
    }
  }

  [[nodiscard]] Csr<double> matrix() const {
    return {on_backend(offsets), on_backend(indices), on_backend(values),
            static_cast<int>(v.size())};
  }

  template <class Algebra>
  [[nodiscard]] Values product(const Algebra& algebra, MaskedOptions options) const {
    const auto r = on_backend(std::vector<decltype(algebra.initial)>(mask.size(), 99));
    masked_product(ExecutionSpace(), matrix(), on_backend(v), on_backend(mask), algebra, r,
                   options);
    return to_values(r);
  }

  /// Each row's `fold(sum, entry, x)` from `initial`, or just that where `skip` is true.
  template <class Skip, class Fold>
  [[nodiscard]] Values folded(double initial, const Skip& skip, const Fold& fold) const {
    Values r(mask.size(), initial);
    for (std::size_t row = 0; row < r.size(); ++row) {
      for (int entry = offsets[row]; entry < offsets[row + 1] && !skip(mask[row]); ++entry) {
        r[row] = fold(r[row], values[entry], v[indices[entry]]);
      }
    }
    return r;
  }
};

/// Runs `check` for sizes around a block of rows, short and long rows, and masks from empty to
/// full.
template <class Check>
void for_each_masked_case(const Check& check) {
  for (const int rows : {0, 1, 300, 2048, 4500}) {
    for (const int mean_entries : {0, 5, 40}) {
      for (const double marked : {0.0, 0.4, 0.99, 1.0}) {
        const MaskedCase given(rows, mean_entries, marked);
        for (const MaskStrategy strategy : strategies) {
          SCOPED_TRACE(testing::Message() << rows << " rows of " << mean_entries << ", " << marked
                                          << " marked, strategy " << static_cast<int>(strategy));
          check(given, strategy);
        }
      }
    }
  }
}

bool is_marked(Flag mask) { return mask != 0; }

TEST(MaskedProduct, AddsTheInitialValueOnce) {
  for_each_masked_case([](const MaskedCase& given, MaskStrategy strategy) {
    EXPECT_EQ(
        given.product(PlusTimes<double>{1000}, {strategy}),
        given.folded(1000, is_marked, [](double r, double m, double x) { return r + m * x; }));
  });
}

TEST(MaskedProduct, ExitsAtTheFirstEntryThatChangesTheSum) {
  for_each_masked_case([](const MaskedCase& given, MaskStrategy strategy) {
    EXPECT_EQ(given.product(PlusTimes<double>{7}, {strategy, true}),
              given.folded(7, is_marked,
                           [](double r, double m, double x) { return r == 7 ? r + m * x : r; }));
  });
}

TEST(MaskedProduct, FindsTheSameNeighboursWithAndWithoutEarlyExit) {
  for_each_masked_case([](const MaskedCase& given, MaskStrategy strategy) {
    const Values expected =
        given.folded(0, is_marked, [](double r, double m, double x) { return m * x != 0 ? 1 : r; });
    EXPECT_EQ(given.product(OrAnd{}, {strategy, false}), expected);
    EXPECT_EQ(given.product(OrAnd{}, {strategy, true}), expected);
  });
}

/// A step of shortest paths, in the rows whose mask is `wanted`.
struct MinPlus {
  int initial;
  Flag wanted;

  [[nodiscard]] KOKKOS_FUNCTION bool select(Flag mask) const { return mask == wanted; }
  KOKKOS_FUNCTION static int multiply(double m, double x) { return static_cast<int>(m + x) + 10; }
  KOKKOS_FUNCTION static int add(int a, int b) { return a < b ? a : b; }
};

TEST(MaskedProduct, TakesTheCallersAlgebra) {
  for_each_masked_case([](const MaskedCase& given, MaskStrategy strategy) {
    EXPECT_EQ(given.product(MinPlus{50, 2}, {strategy}),
              given.folded(
                  50, [](Flag mask) { return mask != 2; },
                  [](double r, double m, double x) { return std::min(r, m + x + 10); }));
  });
}

TEST(MaskedProduct, RefusesVectorsThatDoNotSuit) {
  const MaskedCase given(37, 3, 0.5);
  const auto v = on_backend(given.v);
  const auto mask = on_backend(given.mask);
  const auto r = on_backend(given.v);
  const auto multiply = [&](const auto& input, const auto& marks, const auto& result) {
    masked_product(ExecutionSpace(), given.matrix(), input, marks, PlusTimes<double>{}, result);
  };
  EXPECT_NO_THROW(multiply(v, mask, r));
  EXPECT_THROW(multiply(head(v, 36), mask, r), InputError);
  EXPECT_THROW(multiply(v, head(mask, 36), r), InputError);
  EXPECT_THROW(multiply(v, mask, head(r, 36)), InputError);
  EXPECT_THROW(multiply(v, mask, v), InputError);
}

}  // namespace
}  // namespace stencilcg::test
