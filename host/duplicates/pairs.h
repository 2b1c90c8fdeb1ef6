// From links between shapes to pairs of files.
#pragma once

#include "host/duplicates/stock.h"

namespace shapedex::duplicates {

/// In both, a group is any number but 0, and the pairs are in no order.
Duplicates pairs_within(const Stock& stock, const DuplicateRequest& request, Call& call);
Duplicates pairs_across(const Stock& first, const Stock& second, const DuplicateRequest& request,
                        Call& call);

}  // namespace shapedex::duplicates
