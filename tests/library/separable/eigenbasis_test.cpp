// The modes of an axis, against their definition.

#include "stencilcg/separable/factors/eigenbasis.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "../support/problem.hpp"
#include "stencilcg/separable/factors/bisection.hpp"

namespace stencilcg::test {
namespace {

using separable::Pencil;

/// Layers of these conductivities and thicknesses.
Pencil stack_of(const Values& conductivity, const Values& thickness, double bottom_ground) {
  Pencil pencil;
  const auto half = [&](std::size_t n) { return thickness[n] / conductivity[n] / 2; };
  for (std::size_t n = 0; n < thickness.size(); ++n) {
    pencil.rows.push_back({n + 1 < thickness.size() ? 1 / (half(n) + half(n + 1)) : 0,
                           n == 0 ? bottom_ground : 0, thickness[n]});
  }
  return pencil;
}

/// V^T M V = I, and V^T T V is the diagonal of the values, each entry relative to its two values.
void expect_modes(const Pencil& pencil) {
  const separable::Eigenbasis basis(ExecutionSpace(), pencil);
  const Index size = pencil.size();
  double worst = 0;
  for (Index pair = 0; pair < size * size; ++pair) {
    const Index a = pair / size;
    const Index b = pair % size;
    const double* const u = &basis.entries[a * size];
    const double* const v = &basis.entries[b * size];
    double mass = 0;
    double energy = 0;
    for (Index n = 0; n < size; ++n) {
      const Index next = (n + 1) % size;
      mass += pencil.rows[n].mass * u[n] * v[n];
      energy += pencil.rows[n].ground * u[n] * v[n] +
                pencil.rows[n].link * (u[n] - u[next]) * (v[n] - v[next]);
    }
    const double scale = std::max({basis.values[a], basis.values[b], basis.values[1]});
    worst = std::max({worst, std::abs(mass - (a == b ? 1 : 0)),
                      std::abs(energy - (a == b ? basis.values[a] : 0)) / scale});
  }
  EXPECT_LE(worst, 1e-9);
}

TEST(Eigenbasis, OfUnevenLayersComesFromBisection) {
  for (const Index size : {2, 3, 17, 90}) {
    Values conductivity = random_values(size, 1);
    Values thickness = random_values(size, 2);
    for (double& value : conductivity) value = std::pow(1e3, value);
    for (double& value : thickness) value = std::pow(3, value - 1);
    for (const double ground : {0.0, 1e-6, 50.0}) {
      const Pencil pencil = stack_of(conductivity, thickness, ground);
      EXPECT_TRUE(separable::separate_eigenpairs(ExecutionSpace(), pencil)) << size;
      expect_modes(pencil);
    }
  }
}

TEST(Eigenbasis, OfLikeSlabsThatBarelyTouchIsOrthogonalToo) {
  Values conductivity(41, 1);
  for (Index n = 7; n < 41; n += 8) conductivity[n] = 1e-4;
  const Pencil pencil = stack_of(conductivity, Values(41, 1), 0);
  EXPECT_FALSE(separable::separate_eigenpairs(ExecutionSpace(), pencil));
  expect_modes(pencil);
}

}  // namespace
}  // namespace stencilcg::test
