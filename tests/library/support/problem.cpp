#include "problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace stencilcg {

std::ostream& operator<<(std::ostream& out, const Extents& grid) {
  return out << grid.height << 'x' << grid.width << 'x' << grid.zdim;
}

namespace test {
namespace {

/// The steps along i, j and k to each slot's cell.
constexpr std::array<std::array<Index, 3>, 7> steps{
    {{0, -1, 0}, {0, 1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, -1}, {0, 0, 1}, {0, 0, 0}}};

}  // namespace

Operator uniform(const Extents& grid, const Slots& slots) {
  return {grid, std::vector<Slots>(grid.columns(), slots)};
}

Operator jump(const Extents& grid, double contrast) {
  const auto conductivity = [&](Index i, Index j) {
    const Index block = std::clamp<Index>(i, 0, grid.height - 1) * 7 / grid.height +
                        std::clamp<Index>(j, 0, grid.width - 1) * 5 / grid.width;
    return block % 2 == 1 ? contrast : 1;
  };
  Operator a = uniform(grid, {});
  for (Index i = 0; i < grid.height; ++i) {
    for (Index j = 0; j < grid.width; ++j) {
      for (int slot = 0; slot < centre; ++slot) {
        const double own = conductivity(i, j);
        const double other = conductivity(i + steps[slot][0], j + steps[slot][1]);
        a.at(i, j)[slot] = -2 * own * other / (own + other);
        a.at(i, j)[centre] -= a.at(i, j)[slot];
      }
    }
  }
  return a;
}

Operator random_operator(const Extents& grid, unsigned seed) {
  Operator a = uniform(grid);
  const Values values = random_values(7 * grid.columns(), seed);
  for (Index n = 0; n < std::ssize(values); ++n) a.columns[n / 7][n % 7] = values[n];
  return a;
}

Operator random_definite(const Extents& grid, unsigned seed) {
  Operator a = random_operator(grid, seed);
  for (Index i = 0; i < grid.height; ++i) {
    for (Index j = 0; j < grid.width; ++j) {
      Slots& c = a.at(i, j);
      if (j > 0) c[west] = a.at(i, j - 1)[east];
      if (i > 0) c[north] = a.at(i - 1, j)[south];
      c[bottom] = c[top];
      c[centre] = std::accumulate(c.begin(), c.end(), 0.125,
                                  [](double sum, double value) { return sum + std::abs(value); });
    }
  }
  return a;
}

Values random_values(Index count, unsigned seed) {
  std::mt19937 generator(seed);
  Values values(count);
  for (double& value : values) value = static_cast<double>(generator() % 2049) / 1024 - 1;
  return values;
}

Problem ramp(const Operator& a) {
  Problem problem{a};
  std::iota(problem.b.begin(), problem.b.end(), 1);
  std::iota(problem.x0.begin(), problem.x0.end(), 100);
  problem.x0 = scaled(problem.x0, 1 / length(problem.x0));
  return problem;
}

Values scaled(Values values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

Operator scaled(Operator a, double factor) {
  for (Slots& slots : a.columns) {
    for (double& value : slots) value *= factor;
  }
  return a;
}

Values product(const Operator& a, const Values& x, const Faces& faces) {
  const auto [height, width, zdim] = a.grid;
  Values y(x.size());
  for (Index n = 0; n < a.grid.cells(); ++n) {
    const Index column = n / zdim;
    const std::array<Index, 3> own{column / width, column % width, n % zdim};
    for (int slot = 0; slot <= centre; ++slot) {
      const Index i = own[0] + steps[slot][0];
      const Index j = own[1] + steps[slot][1];
      const Index k = own[2] + steps[slot][2];
      const bool inside = i >= 0 && i < height && j >= 0 && j < width && k >= 0 && k < zdim;
      y[n] += a.columns[column][slot] * (inside ? x[(i * width + j) * zdim + k] : faces.at(slot));
    }
  }
  return y;
}

Values combination(double a, const Values& x, double b, Values y) {
  for (std::size_t n = 0; n < y.size(); ++n) y[n] = a * x[n] + b * y[n];
  return y;
}

double inner_product(const Values& x, const Values& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

double length(const Values& x) { return std::sqrt(inner_product(x, x)); }

double worst_error(const Values& actual, const Values& expected) {
  if (actual.size() != expected.size()) return HUGE_VAL;
  double error = 0;
  double size = 0;
  for (std::size_t n = 0; n < actual.size(); ++n) {
    if (std::isnan(actual[n] - expected[n])) return HUGE_VAL;
    error = std::max(error, std::abs(actual[n] - expected[n]));
    size = std::max(size, std::abs(expected[n]));
  }
  return error == 0 ? 0 : error / size;
}

double relative_residual(const Problem& problem, const Values& x) {
  return length(combination(1, problem.b, -1, product(problem.a, x))) / length(problem.b);
}

Values conjugate_gradients(const Problem& problem, int iterations, bool jacobi) {
  const Operator& a = problem.a;
  Values x = problem.x0;
  Values r = combination(1, problem.b, -1, product(a, x));
  Values p(x.size());
  double rho = 1;
  for (int iteration = 0; iteration < iterations && length(r) > 0; ++iteration) {
    Values z = r;
    for (Index n = 0; jacobi && n < std::ssize(z); ++n) z[n] /= a.columns[n / a.grid.zdim][centre];
    const double previous_rho = std::exchange(rho, inner_product(r, z));
    p = combination(1, z, rho / previous_rho, p);
    const Values w = product(a, p);
    const double alpha = rho / inner_product(p, w);
    x = combination(alpha, p, 1, x);
    r = combination(-alpha, w, 1, r);
  }
  return x;
}

}  // namespace test
}  // namespace stencilcg
