#include "stencilcg/separable/factors/line_sample.hpp"

#include <algorithm>

namespace stencilcg::separable {
namespace {

void remove_rounding(std::vector<PencilRow>& rows, double tolerance) {
  const auto snap = [&](double& value, double exact) {
    if (agree(value, exact, tolerance)) value = exact;
  };
  const double link = rows.front().link;
  for (PencilRow& row : rows) {
    snap(row.link, link);
    snap(row.mass, 1);
    snap(row.ground, link);
    snap(row.ground, 2 * link);
  }
  for (std::size_t n = 0, image = rows.size() - 1; n < image; ++n, --image) {
    snap(rows[image - 1].link, rows[n].link);
    snap(rows[image].ground, rows[n].ground);
    snap(rows[image].mass, rows[n].mass);
  }
}

/// Scales one of the two masses to a greatest of 1. Returns false if it is zero throughout.
bool normalise(std::vector<PencilRow>& rows, double PencilRow::*mass) {
  const double heaviest = std::ranges::max(rows, {}, mass).*mass;
  if (heaviest == 0) return false;
  for (PencilRow& row : rows) row.*mass /= heaviest;
  return true;
}

/// Returns whether the two masses differ. Where an axis has no links, any masses serve for it.
bool settle_masses(std::vector<PencilRow>& rows, double tolerance) {
  const bool first = normalise(rows, &PencilRow::mass);
  const bool second = normalise(rows, &PencilRow::other_mass);
  for (PencilRow& row : rows) {
    if (!first) row.mass = second ? row.other_mass : 1;
  }
  // Each has roundings of its own.
  const auto alike = [&](const PencilRow& row) {
    return agree(row.mass, row.other_mass, 4 * tolerance);
  };
  return second && !std::ranges::all_of(rows, alike);
}

}  // namespace

std::optional<Pencil> pencil_of(std::vector<PencilRow> line, double tolerance) {
  const bool laminated = settle_masses(line, tolerance);
  double common = HUGE_VAL;
  for (const PencilRow& row : line) {
    const bool linked = row.link > 0 || (row.link == 0 && &row == &line.back());
    const bool massive = row.mass > 0 && (!laminated || row.other_mass > 0);
    if (!linked || !massive || !std::isfinite(row.ground / row.mass)) return std::nullopt;
    common = std::min(common, row.ground / row.mass);
  }
  if (common < 0) return std::nullopt;
  for (PencilRow& row : line) {
    const double share = common * row.mass;
    row.ground = agree(row.ground, share, tolerance) ? 0 : row.ground - share;
  }
  remove_rounding(line, tolerance);
  for (PencilRow& row : line) {
    if (!laminated) row.other_mass = row.mass;
  }
  return Pencil{std::move(line)};
}

}  // namespace stencilcg::separable
