#pragma once

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <functional>

#include "host/store/writer.h"

namespace shapedex::bench {

/// Writes an index of models that have no files, and a second one of about 500 of them.
inline void write_derived_index(const Recipe& recipe, std::size_t count,
                                const std::function<Record(std::size_t)>& record_of,
                                const fs::path& all_path, const fs::path& sample_path, Call& call) {
  IndexWriter all(all_path, recipe, call);
  IndexWriter sample(sample_path, recipe, call);
  for (IndexWriter* writer : {&all, &sample})
    writer->with_catalog([&](Catalog& catalog) {
      catalog.put(Root{"derived", fs::absolute(all_path)});
    });
  // Odd, so that it does not keep meeting the same few of a round number of originals.
  const std::size_t sample_step = count / 500 | 1;
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
    const Record record = record_of(i);
    const ModelRow model{fmt::format("derived/{:07}", i), 0, 0, 0, {}, ""};
    for (IndexWriter* writer : {&all, &sample}) {
      if (writer == &sample && i % sample_step != 0) continue;
      if (!writer->add(model, {i, 0})) writer->add_shape({i, 0}, {{record}});
      writer->commit_if_due();
    }
  });
  for (IndexWriter* writer : {&all, &sample}) {
    writer->commit();
    writer->compact(false);
    writer->finish();
  }
}

}  // namespace shapedex::bench
