#pragma once

#include <vector>

#include "stencilcg/extents.hpp"

namespace stencilcg::separable {

struct PencilRow {
  /// To the next cell. The last is to the first, and zero unless the axis is periodic.
  double link = 0;
  double ground = 0;
  double mass = 1;
  /// The mass for the links along k; along k, for those along i.
  double other_mass = mass;

  bool operator==(const PencilRow&) const = default;
};

/// One axis of an operator, as a pair of matrices (T, M). T is symmetric and tridiagonal, perhaps
/// cyclic, with minus the links beside its diagonal and the grounds as its row sums. M is diagonal
/// and positive, and its greatest entry is 1.
struct Pencil {
  std::vector<PencilRow> rows;

  /// Equal links of any sign, also to zero outside each end. Its eigenvectors are the DST-I's
  /// sines.
  static Pencil dirichlet(Index length, double link);

  [[nodiscard]] Index size() const { return std::ssize(rows); }
  [[nodiscard]] bool periodic() const { return rows.back().link != 0; }
  /// Whether its two masses differ, as across the plies of a laminate. It then has no eigenbasis.
  [[nodiscard]] bool laminated() const;
  /// If not, T is singular.
  [[nodiscard]] bool grounded() const;
  /// Its size if there is none.
  [[nodiscard]] Index first_ungrounded() const;
  /// Whether it is its own mirror image, which makes each eigenvector symmetric or antisymmetric.
  [[nodiscard]] bool mirrored() const;
  /// Whether all cells are alike but for the grounds of the two ends, which are at most those of a
  /// held face. The eigenvectors are then sampled cosines.
  [[nodiscard]] bool even() const;
  [[nodiscard]] bool is_dirichlet() const;

  /// For positive links, a bound on each cell's resistance to the ground, which is the diagonal of
  /// the inverse of T. If there is no ground, the middle cell stands for it.
  [[nodiscard]] std::vector<double> resistances() const;
  [[nodiscard]] double least_mass() const;

  /// For positive links, about a bound on the ratio of any two eigenvalues after the least.
  [[nodiscard]] double condition() const;

  [[nodiscard]] Pencil with_masses_exchanged() const;
  /// With T times `factor`.
  [[nodiscard]] Pencil scaled(double factor) const;
};

}  // namespace stencilcg::separable
