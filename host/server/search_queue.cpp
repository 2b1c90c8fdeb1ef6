#include "host/server/search_queue.h"

namespace shapedex::server {

// One thread is enough, since each search runs on all of the engine's.
SearchQueue::SearchQueue(std::size_t length)
    : queue_(
          1, length, [this](std::vector<Query>& batch) { run(batch); },
          [](const Query& first, const Query& other) {
            return first.index == other.index && first.options == other.options;
          }) {}

std::vector<Neighbor> SearchQueue::search(SharedIndex index, Mesh mesh, Nearest nearest,
                                          std::string options, const Deadline& deadline) {
  const auto result = std::make_shared<std::promise<std::vector<Neighbor>>>();
  auto future = result->get_future();
  queue_.push({std::move(index), std::move(mesh), std::move(nearest), std::move(options), deadline,
               result});
  return deadline.wait_for(std::move(future));
}

void SearchQueue::run(std::span<Query> batch) {
  const Searcher& searcher = batch[0].index->searcher();
  std::vector<std::vector<Neighbor>> found(batch.size());
  try {
    std::vector<Mesh> meshes;
    for (const Query& query : batch) meshes.push_back(query.mesh);
    const auto time_of = [](const Query& query) { return query.deadline.time(); };
    const Deadline& last = std::ranges::max_element(batch, {}, time_of)->deadline;
    last.check();
    const auto keep = [&](std::size_t query, std::span<const Neighbor> neighbors) {
      found[query].assign(neighbors.begin(), neighbors.end());
    };
    searcher.query(meshes, batch[0].nearest, keep, last.options(searcher.engine()));
  } catch (...) {
    if (batch.size() == 1) return batch[0].result->set_exception(std::current_exception());
    // One mesh may be to blame.
    for (std::size_t i = 0; i < batch.size(); ++i) run(batch.subspan(i, 1));
    return;
  }
  searches_ += batch.size();
  ++batches_;
  for (std::size_t i = 0; i < batch.size(); ++i) batch[i].result->set_value(std::move(found[i]));
}

}  // namespace shapedex::server
