// What the server works out from meshes: verdicts, and surfaces light enough for a browser.
#pragma once

#include "host/server/message.h"
#include "shapedex/diff.h"
#include "shapedex/duplicates.h"
#include "shapedex/scan.h"

namespace shapedex::server {

/// Tells what other meshes are to one, by the test of `duplicates`.
class Verdicts {
 public:
  Verdicts(const Mesh& mesh, const DuplicateRequest& request);
  ~Verdicts();

  /// None if they are neither copies nor versions of each other.
  [[nodiscard]] std::optional<DuplicatePair> pair_with(const Mesh& other) const;

 private:
  struct Subject;
  std::unique_ptr<Subject> subject_;
};

/// The API's `Verdict`. A part that is a copy means that its file contains the mesh.
Json::Members verdict_members(const std::optional<DuplicatePair>& pair, bool is_part);

Json::Members verdict_members(const ScanFit& fit);

/// The API's `Surface`: upright, with z up, and simplified if it is large.
Json surface_json(const Mesh& mesh);

/// Thins out large surfaces. Their vertices keep their gaps.
void simplify(Diff& diff);

}  // namespace shapedex::server
