#include "host/report/renderer.h"

#include <algorithm>
#include <unordered_map>

#include "host/ingest/pipeline.h"
#include "host/io/sequences.h"
#include "host/mesh/archive.h"
#include "host/report/rasteriser.h"
#include "host/runtime/call.h"

namespace shapedex {
namespace {

constexpr int kSide = 128;

using Task = Renderer::Task;

std::string_view path_of(const Task& task) { return task.picture->path; }

// The file on the disk that holds a model: itself, or its archive.
std::string_view containing_file(const fs::path& root, std::string_view path) {
  return path.substr(0, archive_length(root, path));
}

// Takes the models of one root through the pipeline, which reads an archive only once.
class RootRenderer final : public FileVisitor {
 public:
  RootRenderer(const fs::path& root, std::span<const Task> tasks,
               std::span<std::optional<Rotation>> views, const Renderer::Sink& sink)
      : tasks_(tasks), views_(views), sink_(&sink) {
    selection_.roots.add("root", root);
    for (const Task& task : tasks) {
      selection_.starts.push_back({0, std::string(containing_file(root, path_of(task)))});
      has_parts_ = has_parts_ || !task.picture->part.empty();
    }
    sort_unique(selection_.starts);
  }

  void run(Call& call, std::vector<SkippedFile>& failures) {
    run_pipeline(selection_, *this, call);
    const fs::path& root = selection_.roots[0].path;
    for (const Task& task : tasks_) {
      if (views_[task.number]) continue;
      auto cause = causes_.find(task.picture->path);
      if (cause == causes_.end())
        cause = causes_.find(std::string(containing_file(root, path_of(task))));
      failures.push_back(
          {root / path_of(task),
           "no picture: " + (cause == causes_.end() ? "it is gone" : cause->second)});
    }
  }

  [[nodiscard]] bool wants_parts() const override { return has_parts_; }

  bool should_read(Entry& entry) override {
    return entry.kind == FileKind::kArchive || !tasks_for(entry).empty();
  }

  void process(std::span<Item> batch, kernels::Backend& /*backend*/) override {
    for (const Item& item : batch) {
      for (const Task& task : tasks_for(item.entry)) {
        const auto part = std::ranges::find(item.parts, task.picture->part, &PreparedPart::label);
        if (part == item.parts.end() && !task.picture->part.empty()) continue;
        const PreparedMesh& mesh = task.picture->part.empty() ? item.mesh : part->mesh;
        const auto& onto = task.picture->onto_original;
        const Rotation view = onto && views_[task.original]
                                  ? view_of_copy(*views_[task.original], *onto)
                                  : natural_view(mesh);
        (*sink_)(task.number, draw(mesh, Projection(mesh, view), kSide));
        views_[task.number] = view;
      }
    }
  }

  void skip(const Entry& entry, std::string_view cause, bool /*lasting*/) override {
    const std::lock_guard lock(mutex_);
    causes_.emplace(entry.place.path, cause);
  }

 private:
  [[nodiscard]] std::span<const Task> tasks_for(const Entry& entry) const {
    const std::string_view path = entry.place.path;
    return {std::ranges::lower_bound(tasks_, path, {}, path_of),
            std::ranges::upper_bound(tasks_, path, {}, path_of)};
  }

  std::span<const Task> tasks_;
  std::span<std::optional<Rotation>> views_;  // Of the pictures that are done.
  const Renderer::Sink* sink_;
  Selection selection_;
  bool has_parts_ = false;
  std::mutex mutex_;
  std::map<std::string, std::string> causes_;
};

}  // namespace

Renderer::Renderer(std::span<const std::shared_ptr<const View>> views) {
  std::map<std::string_view, std::unordered_map<std::string, std::uint32_t>> known;
  for (const std::shared_ptr<const View>& view : views) {
    std::vector<std::uint32_t>& numbers = numbers_.emplace_back();
    for (const Picture& picture : view->pictures) {
      std::uint32_t number = count_;
      if (!picture.png.empty()) {
        finished_.push_back({&picture, number, 0});
      } else if (const std::string& root = view->roots[picture.root]; picture.onto_original) {
        copies_[root].push_back({&picture, number, numbers[picture.original]});
      } else {
        number = known[root].try_emplace(picture.path + '\0' + picture.part, number).first->second;
        if (number == count_) originals_[root].push_back({&picture, number, 0});
      }
      numbers.push_back(number);
      count_ = std::max(count_, number + 1);
    }
  }
  for (Tasks* group : {&originals_, &copies_}) {
    for (auto& [root, tasks] : *group) std::ranges::sort(tasks, {}, path_of);
  }
}

std::vector<SkippedFile> Renderer::render(const Sink& sink, Options options) const {
  for (const Task& task : finished_) sink(task.number, task.picture->png);
  options.note = nullptr;  // No back end draws, so none is worth naming.
  return run_call(on_cpu(options), [&](Call& call) {
    std::vector<std::optional<Rotation>> views(count_);
    std::vector<SkippedFile> failures;
    std::map<std::string, std::string> on_page;  // From the root's own name on.
    for (const Tasks* group : {&originals_, &copies_}) {
      for (const auto& [root, tasks] : *group) {
        std::size_t next = failures.size();
        RootRenderer(root, tasks, views, sink).run(call, failures);
        for (; next < failures.size(); ++next) {
          const std::string& name = failures[next].name;
          on_page[name] = fs::path(name).lexically_relative(fs::path(root).parent_path()).string();
        }
      }
    }
    sort_unique(failures, &SkippedFile::name);
    for (const auto& [name, cause] : failures) call.skipped(name, cause);
    for (SkippedFile& file : failures) file.name = on_page.at(file.name);
    return failures;
  });
}

}  // namespace shapedex
