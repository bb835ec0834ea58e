#include "miniapp/backend/world.hpp"
#include "miniapp/bench/benchmarks.hpp"
#include "miniapp/bench/session.hpp"
#include "miniapp/bench/table.hpp"

namespace stencilcg::miniapp {
namespace {

/// Prints the measurements as a table, and adds them to the report's list `key`.
void record(const std::string& key, const std::string& title,
            const std::vector<Measurement>& measurements, Session& session, const Json& more = {}) {
  const bool moves_data = measurements.front().bytes > 0;
  const int workers = measurements.front().workers;
  std::vector<Table::Column> columns{{"", -26}, {"min us", 10}, {"median", 10}, {"max", 10}};
  if (moves_data) columns.insert(columns.end(), {{"bytes", 11}, {"GB/s", 10}});
  if (workers > 0) columns.push_back({"GB/s each of " + std::to_string(workers), 17});
  const Table table(title, columns);

  for (const Measurement& m : measurements) {
    std::vector<std::string> cells{m.name, figure(m.seconds.min * 1e6),
                                   figure(m.seconds.median * 1e6), figure(m.seconds.max * 1e6)};
    Json row{{"name", m.name}, {"time_s", spread_json(m.seconds)}};
    if (!more.is_null()) row.update(more);
    if (moves_data) {
      cells.insert(cells.end(), {std::to_string(m.bytes), figure(m.gb_per_s())});
      row.update({{"bytes", m.bytes}, {"gb_per_s", m.gb_per_s()}});
    }
    if (workers > 0) {
      cells.push_back(figure(m.gb_per_s() / workers));
      row.update({{"workers", workers}, {"gb_per_s_each", m.gb_per_s() / workers}});
    }
    table.print(cells);
    row["validation"] = session.judge({m.check()});
    session.report[key].push_back(row);
  }
}

}  // namespace

void run_benchmark(const MemoryBenchmark& options, Session& session) {
  require_one_rank(world(), "bench memory");
  const Index bytes = options.array_mib * mebibyte;
  const Repeats repeats = session.repeats;
  for (const Element element : options.elements) {
    const std::string type(name_of(element));
    record("streams", "Streams of " + type, time_streams(element, bytes, repeats), session,
           {{"type", type}});
  }
  record("blocks", "One transfer of a block, by all workers at once", time_blocks(bytes, repeats),
         session);
  record("transfers", "Transfers between the host and the back end",
         time_host_transfers(bytes, repeats), session);
  record("latencies", "Latencies", time_latencies(repeats), session);
}

}  // namespace stencilcg::miniapp
