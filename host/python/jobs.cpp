// Job files, and the command.
#include "host/cli/program.h"
#include "host/python/call.h"
#include "host/python/values.h"

namespace shapedex::python {
namespace {

std::vector<std::string> bytes_of_texts(const std::vector<nb::str>& texts) {
  std::vector<std::string> all;
  for (const nb::str& text : texts) all.push_back(bytes_of_text(text));
  return all;
}

nb::object run_job(const std::filesystem::path& file, const std::vector<nb::str>& overrides,
                   bool is_plan, const nb::kwargs& given) {
  const JobRequest request{
      .file = file, .overrides = bytes_of_texts(overrides), .connect = connect_by_name};
  Call call(given);
  const JobSummary summary = call.run([&](Options options) {
    options.engine = nullptr;  // The job makes its own, with what its file says.
    return (is_plan ? plan_job_file : run_job_file)(request, options);
  });
  return make("JobSummary", summary.tasks, summary.manifest,
              summary.report.empty() ? std::nullopt : std::optional(summary.report), call.skipped(),
              summary.conclusions);
}

int run_command(const std::vector<nb::str>& line) {
  std::vector<std::string> words = bytes_of_texts(line);
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  return without_gil([&] {
    return cli::run_program(static_cast<int>(argv.size()), argv.data(), connect_by_name);
  });
}

}  // namespace

void bind_jobs(nb::module_& module) {
  module.def("run_job", run_job);
  module.def("run_command", run_command);
}

}  // namespace shapedex::python
