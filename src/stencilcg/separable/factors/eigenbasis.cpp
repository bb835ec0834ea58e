#include "stencilcg/separable/factors/eigenbasis.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "stencilcg/separable/factors/bisection.hpp"
#include "stencilcg/separable/factors/symmetric_eigen.hpp"

namespace stencilcg::separable {
namespace {

using std::numbers::pi;

/// The phase that a wave must have at an end, and its derivative by the wave's angle.
struct EndPhase {
  double value, slope;
};

/// For an end whose ground is `ratio` times a link: tan(phase) tan(angle / 2) = ratio / (2 -
/// ratio).
EndPhase end_phase(double ratio, double angle) {
  if (ratio == 0) return {0, 0};                    // insulated
  if (ratio == 1) return {(pi - angle) / 2, -0.5};  // held one cell outside
  if (ratio == 2) return {pi / 2, 0};               // held on the face
  const double y = ratio * std::cos(angle / 2);
  const double x = (2 - ratio) * std::sin(angle / 2);
  return {std::atan2(y, x), -ratio * (2 - ratio) / (2 * (x * x + y * y))};
}

/// Solves length * angle = mode * pi + both phases by Newton's method, within a bracket. The
/// derivative of that equation is also twice the wave's squared norm.
Wave wave_between_ends(Index mode, Index length, double first_ratio, double last_ratio) {
  const auto cells = static_cast<double>(length);
  const double turns = pi * static_cast<double>(mode);
  if (mode == 0 && first_ratio == 0 && last_ratio == 0) return {std::sqrt(1 / cells), 0, 0};
  if (mode == length - 1 && first_ratio == 2 && last_ratio == 2) {
    return {std::sqrt(1 / cells), pi, pi / 2};
  }
  double low = turns / cells;
  double high = (turns + pi) / cells;
  for (double angle = (low + high) / 2;;) {
    const EndPhase first = end_phase(first_ratio, angle);
    const EndPhase last = end_phase(last_ratio, angle);
    const double slope = cells - first.slope - last.slope;
    const double step = (turns + first.value + last.value - cells * angle) / slope;
    (step > 0 ? low : high) = angle;
    if (std::min(std::abs(step), high - low) <= 1e-15 * angle) {
      return {std::sqrt(2 / slope), angle, first.value};
    }
    // Without a film the equation is linear, and its root may be an end of the bracket.
    const bool linear =
        first_ratio == std::round(first_ratio) && last_ratio == std::round(last_ratio);
    const bool inside = angle + step > low && angle + step < high;
    angle = linear || inside ? angle + step : (low + high) / 2;
  }
}

/// Cosines and sines about the middle, in turn.
Wave periodic_wave(Index mode, Index length) {
  const Index periods = (mode + 1) / 2;
  const auto cells = static_cast<double>(length);
  const bool unpaired = periods == 0 || 2 * periods == length;
  return {std::sqrt((unpaired ? 1 : 2) / cells), 2 * pi * static_cast<double>(periods) / cells,
          pi * (static_cast<double>(periods % 2) + static_cast<double>(mode % 2) / 2)};
}

Wave wave_of(const Pencil& pencil, Index mode) {
  if (pencil.periodic()) return periodic_wave(mode, pencil.size());
  const double link = pencil.rows.front().link;
  const auto ratio = [&](const PencilRow& end) { return link == 0 ? 1 : end.ground / link; };
  return wave_between_ends(mode, pencil.size(), ratio(pencil.rows.front()),
                           ratio(pencil.rows.back()));
}

/// An orthonormal basis of the vectors that are `parity` times their mirror image; of all for 0.
struct Subspace {
  Index length;
  int parity;

  [[nodiscard]] Index dimension() const {
    return parity == 0 ? length : (2 * length + 1 + parity) / 4;
  }
  /// The one basis vector that may be non-zero in a cell.
  [[nodiscard]] Index vector(Index cell) const {
    return parity == 0 ? cell : std::min(cell, length - 1 - cell);
  }
  /// Its value there.
  [[nodiscard]] double entry(Index cell) const {
    if (parity == 0) return 1;
    if (2 * cell + 1 == length) return parity > 0 ? 1 : 0;
    return (2 * cell < length ? 1 : parity) / std::numbers::sqrt2;
  }
};

struct Eigenpair {
  double value;
  std::vector<double> vector;
};

/// v.Tv as a sum of positive terms, which keeps even the least eigenvalues' relative accuracy.
double energy(const Pencil& pencil, const std::vector<double>& v) {
  double sum = 0;
  for (Index n = 0; n < pencil.size(); ++n) {
    const double difference = v[n] - v[n + 1 < pencil.size() ? n + 1 : 0];
    sum += pencil.rows[n].link * difference * difference + pencil.rows[n].ground * v[n] * v[n];
  }
  return sum;
}

/// Those in a subspace, in ascending order, from the symmetric matrix M^(-1/2) T M^(-1/2).
std::vector<Eigenpair> eigenpairs(const Pencil& pencil, const Subspace& subspace) {
  std::vector<double> weights(pencil.size());
  for (Index n = 0; n < pencil.size(); ++n) {
    weights[n] = subspace.entry(n) / std::sqrt(pencil.rows[n].mass);
  }
  SquareMatrix matrix(subspace.dimension());
  const auto add = [&](Index row, Index column, double value) {
    if (weights[row] == 0 || weights[column] == 0) return;
    matrix(subspace.vector(row), subspace.vector(column)) += weights[row] * value * weights[column];
  };
  for (Index n = 0; n < pencil.size(); ++n) {
    const Index next = (n + 1) % pencil.size();
    const double link = pencil.rows[n].link;
    add(n, n, link + pencil.rows[n].ground);
    add(next, next, link);
    add(n, next, -link);
    add(next, n, -link);
  }
  const SquareMatrix vectors = eigenvectors(std::move(matrix));
  std::vector<Eigenpair> pairs;
  for (Index mode = 0; mode < vectors.size(); ++mode) {
    std::vector<double> v = weights;
    for (Index n = 0; n < pencil.size(); ++n) {
      if (v[n] != 0) v[n] *= vectors(mode, subspace.vector(n));
    }
    pairs.push_back({energy(pencil, v), std::move(v)});
  }
  std::ranges::sort(pairs, {}, &Eigenpair::value);
  return pairs;
}

/// For any pencil. Those of one that is mirrored are symmetric and antisymmetric in turn.
Eigenpairs eigenpairs_together(const Pencil& pencil) {
  const Index length = pencil.size();
  const bool folds = pencil.mirrored();
  std::vector<std::vector<Eigenpair>> parts{eigenpairs(pencil, {length, folds ? 1 : 0})};
  if (folds) parts.push_back(eigenpairs(pencil, {length, -1}));
  Eigenpairs all;
  for (Index mode = 0; mode < length; ++mode) {
    const Eigenpair& pair = parts[mode % std::ssize(parts)][mode / std::ssize(parts)];
    all.values.push_back(pair.value);
    all.vectors.insert(all.vectors.end(), pair.vector.begin(), pair.vector.end());
  }
  return all;
}

}  // namespace

Eigenbasis::Eigenbasis(const ExecutionSpace& space, const Pencil& pencil)
    : sines(pencil.is_dirichlet()), folds(pencil.mirrored()) {
  const Index length = pencil.size();
  if (pencil.even()) {
    for (Index mode = 0; mode < length; ++mode) {
      const double sine = std::sin(waves.emplace_back(wave_of(pencil, mode)).angle / 2);
      values.push_back(4 * sine * sine * pencil.rows.front().link);
    }
    return;
  }
  auto pairs = folds || pencil.periodic() ? std::nullopt : separate_eigenpairs(space, pencil);
  if (!pairs) pairs = eigenpairs_together(pencil);
  values = std::move(pairs->values);
  entries = std::move(pairs->vectors);
  if (!pencil.grounded()) values.front() = 0;
}

double Eigenbasis::cost(const Pencil& pencil) {
  if (pencil.even()) return 0;
  if (pencil.laminated() || pencil.size() > max_dense_length || !(pencil.condition() < 1e14))
    return HUGE_VAL;
  const auto size = static_cast<double>(pencil.size());
  const double by_bisection = size * size * (on_gpu ? 2000 : 200);
  // One host core does it, which is slow beside a GPU.
  const double together = std::pow(size, 3) * (on_gpu ? 50 : 0.3);
  if (pencil.mirrored()) return together / 4;
  if (pencil.periodic()) return 4 * together;
  // Whether bisection will do is known only afterwards.
  return by_bisection + together / 4;
}

}  // namespace stencilcg::separable
