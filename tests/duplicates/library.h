#pragma once

#include <string>
#include <vector>

#include "shapedex/duplicates.h"
#include "tests/support/scratch_folder.h"
#include "tools/shapes/collection.h"
#include "tools/shapes/edits.h"
#include "tools/shapes/parts.h"

namespace shapedex::testing {

using Rows = std::vector<std::string>;

/// A scratch folder with the models in its folder "m".
class Library : public ScratchFolder {
 public:
  /// As "m/NAME.off".
  void add(const std::string& name, const RawMesh& mesh) const;
  /// Turned and moved at random.
  void add_turned(const std::string& name, const RawMesh& mesh);

  /// Makes or updates "db.idx".
  [[nodiscard]] Index index() const;
  /// Each pair as "GROUP A B KIND", with bare names and "-" for no group.
  [[nodiscard]] Rows rows(const DuplicateRequest& request = {}, const Options& options = {}) const;

  shapes::Random random{1};
};

Rows rows_of(const Duplicates& found, const Index& first, const Index& second);

/// The plate of this number differs from the others only in where its letters stand.
RawMesh name_tag(int number);

/// The rows of a library of `a` and a turned `b`.
inline Rows rows_for(const RawMesh& a, const RawMesh& b, const DuplicateRequest& request = {}) {
  Library library;
  library.add("a", a);
  library.add_turned("b", b);
  return library.rows(request);
}

}  // namespace shapedex::testing
