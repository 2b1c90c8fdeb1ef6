// Results as bytes for a job's cache. Only the build that wrote them reads them.
#pragma once

#include <string>
#include <vector>

#include "host/report/view.h"

namespace shapedex::jobs {

/// What a task leaves besides its files.
struct Remains {
  std::vector<View> views;
  std::vector<SkippedFile> skipped;
  std::string scores;  ///< A table or a conclusion to show.
};

std::string encoded(const Evaluation& evaluation);
std::string encoded(const Remains& remains);
Evaluation decoded_evaluation(const std::string& bytes);
Remains decoded_remains(const std::string& bytes);

}  // namespace shapedex::jobs
