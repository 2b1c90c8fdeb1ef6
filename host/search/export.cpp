// An index as NumPy arrays.
#include <fcntl.h>

#include <algorithm>

#include "host/descriptor/key.h"
#include "host/io/hash.h"
#include "host/io/npy.h"
#include "host/io/output_file.h"
#include "host/io/output_folder.h"
#include "host/runtime/workers.h"
#include "host/search/model_arrays.h"
#include "host/segments/model_list.h"
#include "host/segments/page_budget.h"

namespace shapedex {
namespace {

void write_files(const Snapshot& snapshot, OutputFolder& folder, Call& call) {
  const Recipe& recipe = snapshot.encoder->recipe();
  OutputFile names(folder.staged("names.txt"));
  names.write_lines(snapshot.listing->names());
  names.commit();
  folder.add("names.txt");
  recipe.write(folder.staged("recipe.toml"));
  folder.add("recipe.toml");

  const ModelList models = snapshot.models();
  PageBudget pages(models, snapshot.encoder->record_bytes(), call);
  // Pieces of at most a few megabytes, which each thread writes for itself.
  const std::vector<Range> parts =
      pieces({0, models.size()},
             std::clamp<std::size_t>((std::size_t{1} << 20) / snapshot.encoder->record_bytes(), 1,
                                     pages.stride()));
  std::atomic<std::uint64_t> done = 0;
  const auto write_array = [&](const std::string& file, const NpyHeader& header,
                               const auto& row_of_model) {
    const File out(folder.staged(file), O_WRONLY | O_CREAT | O_EXCL);
    const std::string start = header.bytes();
    out.write_at(0, std::as_bytes(std::span(start)));
    share_out(parts.size(), call.threads(), [&](std::size_t i) {
      const Range part = parts[i];
      std::string rows;
      for (std::size_t model = part.begin; model < part.end; ++model)
        rows += bytes_of(row_of_model(model));
      out.write_at(start.size() + rows.size() / part.size() * part.begin,
                   std::as_bytes(std::span(rows)));
      pages.after_reading(part.size(), call);
      call.report({"rows", done += part.size(), models.size() * (2 + recipe.channels.size())});
    });
    out.sync();
    folder.add(file);
  };
  write_array("poses.npy", {"<f8", {models.size(), 4, 4}},
              [&](std::size_t model) { return pose_matrix(models, model); });
  const InvariantKey key(*snapshot.encoder);
  write_array("keys.npy", {"<f4", {models.size(), key.size()}},
              [&](std::size_t model) { return key.of(models, model); });
  for (std::size_t c = 0; c < recipe.channels.size(); ++c) {
    write_array(
        "channel_" + recipe.channels[c].name + ".npy",
        {"<f4", channel_shape(*snapshot.encoder, c, models.size())},
        [&](std::size_t model) { return snapshot.encoder->channel(c).values(models, model); });
  }
}

}  // namespace

void Index::export_to(const fs::path& folder, const Options& options) const {
  run_call(options, [&](Call& call) {
    OutputFolder out(folder, "an export");
    // Someone's own arrays in it may be in the order of the names that we would replace.
    out.require_only_ours();
    write_files(*snapshot_, out, call);
    out.commit();
  });
}

}  // namespace shapedex
