#include "apps/common/json_report.hpp"
#include "scree/runtime/simulator.hpp"

namespace scree::apps {

void add_run(Json& json, const runtime::Session& session, Extent rank_grid, double seconds) {
  const runtime::Ranks& ranks = session.ranks();
  const runtime::TaskCounts tasks = session.tasks_run();
  json["devices"] = runtime::names_of(session.devices());
  json["workers"] = session.cpu_workers();
  json["ranks"] = ranks.count();
  json["rank_grid"] = {rank_grid.width, rank_grid.height};
  json["scheduler"] = session.scheduler();
  json["policy"] = session.policy();
  json["seconds"] = seconds;
  if (runtime::is_simulated()) {
    json["simulated"] = true;
    json["kernels_ran"] = !session.skips_kernels();
  }
  json["tasks"]["cpu"] = ranks.sum(tasks.cpu);
  json["tasks"]["opencl"] = ranks.sum(tasks.opencl);
  json["tasks"]["cuda"] = ranks.sum(tasks.cuda);
  json["team_tasks"] = ranks.sum(tasks.by_teams);
  json["bytes_moved"] = ranks.sum(session.bytes_moved());
  if (!ranks.several()) return;
  const runtime::Effort& effort = session.effort();
  json["messages"] = ranks.sum(effort.messages.load());
  json["message_bytes"] = ranks.sum(effort.message_bytes.load());
  json["rank_tasks"] = ranks.gather(tasks.cpu + tasks.opencl + tasks.cuda);
  json["rank_updates"] = ranks.gather(effort.updates.load());
}

}  // namespace scree::apps
