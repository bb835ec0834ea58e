#include "stencilcg/separable/factors/pencil.hpp"

#include <algorithm>
#include <cmath>

namespace stencilcg::separable {

Pencil Pencil::dirichlet(Index length, double link) {
  Pencil pencil{std::vector<PencilRow>(length, {link, 0, 1})};
  pencil.rows.back().link = 0;
  pencil.rows.back().ground += link;
  pencil.rows.front().ground += link;
  return pencil;
}

bool Pencil::laminated() const {
  return std::ranges::any_of(rows, [](const PencilRow& row) { return row.mass != row.other_mass; });
}

bool Pencil::grounded() const {
  return std::ranges::any_of(rows, [](const PencilRow& row) { return row.ground != 0; });
}

Index Pencil::first_ungrounded() const {
  return std::ranges::find(rows, 0, &PencilRow::ground) - rows.begin();
}

bool Pencil::mirrored() const {
  for (Index n = 0, image = size() - 1; n < image; ++n, --image) {
    if (rows[n] != PencilRow{rows[image - 1].link, rows[image].ground, rows[image].mass}) {
      return false;
    }
  }
  return true;
}

bool Pencil::even() const {
  if (is_dirichlet()) return true;
  const PencilRow inner{rows.front().link, 0, 1};
  const auto is_inner = [&](const PencilRow& row) { return row == inner; };
  if (periodic()) return std::ranges::all_of(rows, is_inner);
  const auto is_end = [&](const PencilRow& row) {
    return row.mass == 1 && row.other_mass == 1 && row.ground <= 2 * inner.link;
  };
  return size() > 1 && is_end(rows.front()) && is_end(rows.back()) &&
         std::all_of(rows.begin() + 1, rows.end() - 1, is_inner);
}

bool Pencil::is_dirichlet() const {
  return size() > 1 && rows == dirichlet(size(), rows.front().link).rows;
}

// The link that wraps round is left out.
std::vector<double> Pencil::resistances() const {
  const Index held = grounded() ? -1 : size() / 2;
  const auto ground = [&](Index n) { return n == held ? HUGE_VAL : rows[n].ground; };
  const auto in_series = [](double a, double b) { return 1 / (1 / a + 1 / b); };
  std::vector<double> before(size());
  for (Index n = 1; n < size(); ++n) {
    before[n] = in_series(rows[n - 1].link, ground(n - 1) + before[n - 1]);
  }
  std::vector<double> result(size());
  double after = 0;
  for (Index n = size() - 1; n >= 0; --n) {
    result[n] = 1 / (before[n] + ground(n) + after);
    if (n > 0) after = in_series(rows[n - 1].link, ground(n) + after);
  }
  return result;
}

double Pencil::least_mass() const {
  double least = HUGE_VAL;
  for (const PencilRow& row : rows) least = std::min({least, row.mass, row.other_mass});
  return least;
}

// Gershgorin's bound on the greatest, and Poincare's inequality for the second least.
double Pencil::condition() const {
  double greatest = 0;
  double mass = 0;
  double resistance = 0;
  for (Index n = 0; n < size(); ++n) {
    const double before = rows[(n + size() - 1) % size()].link;
    greatest = std::max(greatest, (2 * (before + rows[n].link) + rows[n].ground) / rows[n].mass);
    mass += rows[n].mass;
    if (n > 0) resistance += 1 / before;
  }
  return greatest * mass * resistance;
}

Pencil Pencil::with_masses_exchanged() const {
  Pencil result = *this;
  for (PencilRow& row : result.rows) std::swap(row.mass, row.other_mass);
  return result;
}

Pencil Pencil::scaled(double factor) const {
  Pencil result = *this;
  for (PencilRow& row : result.rows) {
    row.link *= factor;
    row.ground *= factor;
  }
  return result;
}

}  // namespace stencilcg::separable
