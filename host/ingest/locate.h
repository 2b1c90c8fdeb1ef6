#pragma once

#include "host/runtime/call.h"
#include "host/store/catalog.h"
#include "host/store/selection.h"

namespace shapedex {

struct Location {
  Selection selection;
  /// False in the run that guesses at a move: a wrong guess must not cost any model.
  bool may_prune = true;
};

/// Places a request's paths among an index's roots, and brings the catalogue's roots up to date.
Location locate(const IndexRequest& request, Catalog& catalog, Call& call);

/// Renames the files of each root that lies inside `folder` as files of the outer root, so that
/// names do not depend on which was indexed first. A root with a chosen alias stays, and so does
/// one whose new name `should_join` turns down. Returns whether any was joined.
bool join_inner_roots(Catalog& catalog, const Roots& roots, const Place& folder,
                      const std::function<bool(const std::string&)>& should_join);

/// Format 1 stored no sizes. Its first release also described scattered meshes without a stand-in
/// (see bodies.h), and nothing that it stored tells which they are. This reads each such shape in
/// the selection once more, stores its size, and has the run that follows describe just the
/// scattered ones again. It commits as it goes.
void recheck_early_shapes(Catalog& catalog, const Selection& selection, Call& call);

}  // namespace shapedex
