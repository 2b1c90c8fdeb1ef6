// A recipe's shape contexts as TOML, both ways. Limits are checked elsewhere.
#pragma once

#include <string>

#include "host/descriptor/toml_values.h"
#include "shapedex/recipe.h"

namespace shapedex {

ShapeContexts contexts_of(const toml::node& node);

/// With every key, so that an index does not depend on a release's defaults.
std::string contexts_text(const ShapeContexts& contexts);

}  // namespace shapedex
