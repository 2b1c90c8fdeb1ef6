// The libFuzzer target for label and matrix files; SHAPEDEX_FUZZ_FORMAT picks cla, csv or npy. Any
// input must give a DataError or something that can be scored.
#include <cstdlib>
#include <string_view>

#include "host/eval/labels.h"
#include "host/eval/matrix_file.h"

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
  const SquareMatrix matrix(bytes, format);
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    if (matrix.row(row).size() != matrix.size()) std::abort();
  }
} catch (const DataError&) {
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
  } else if (format == "npy") {
    read_as_matrix(MatrixFormat::kNpy, bytes);
  } else {
    std::abort();
  }
  return 0;
}
