// The libFuzzer target for label, matrix and job files; SHAPEDEX_FUZZ_FORMAT picks cla, csv, npy or
// toml. Any input must give an error or something that can be used.
#include <cstdlib>
#include <string_view>

#include "host/eval/embeddings.h"
#include "host/eval/matrix_file.h"
#include "host/jobs/variants.h"
#include "host/labels/labels.h"

namespace shapedex {
namespace {

void read_as_labels(Labels (*parse)(std::string_view), std::string_view bytes) try {
  const Labels labels = parse(bytes);
  if (labels.models.size() != labels.classes.size()) std::abort();
  if (models_of(labels, labels.models).size() != labels.models.size()) std::abort();
} catch (const DataError&) {
  return;
}

void read_as_matrix(MatrixFormat format, std::string_view bytes) try {
  const MatrixFile matrix(bytes, format);
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    if (matrix.row(row).size() != matrix.columns()) std::abort();
  }
  if (matrix.rows() == 0) return;
  const std::uint32_t first = 0;
  for (const Values values : {Values::kEuclidean, Values::kCosine}) {
    float to_itself = 1;
    Embeddings(matrix, values, {&first, 1}, [] {}).distances({&first, 1}, {&to_itself, 1});
    if (to_itself != 0) std::abort();
  }
} catch (const DataError&) {
  return;
}

// The first line is an override.
void read_as_job(std::string_view bytes) try {
  const std::string assignment(take_line(bytes));
  const jobs::Node job = jobs::parse_document(bytes, "job", {&assignment, 1});
  for (const jobs::Variant& variant : jobs::variants_of(job)) {
    jobs::label_of(variant.settings);
    for (const jobs::Node& item : variant.table.items) {
      if (item.toml().empty()) std::abort();
    }
  }
} catch (const UsageError&) {
  return;
}

}  // namespace
}  // namespace shapedex

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace shapedex;
  static const char* const chosen = std::getenv("SHAPEDEX_FUZZ_FORMAT");
  const std::string_view format = chosen != nullptr ? chosen : "";
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (format == "cla") {
    read_as_labels(parse_cla, bytes);
  } else if (format == "csv") {
    read_as_labels(parse_label_table, bytes);
    read_as_matrix(MatrixFormat::kCsv, bytes);
    read_as_matrix(MatrixFormat::kBare, bytes);
  } else if (format == "npy") {
    read_as_matrix(MatrixFormat::kNpy, bytes);
  } else if (format == "toml") {
    read_as_job(bytes);
  } else {
    std::abort();
  }
  return 0;
}
