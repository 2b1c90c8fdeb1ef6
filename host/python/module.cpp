#include "host/python/bindings.h"

NB_MODULE(_core, module) {
  using namespace shapedex::python;
  // A program may well end while it holds an index.
  nb::set_leak_warnings(false);
  translate_errors();
  module.attr("version") = SHAPEDEX_VERSION;
  module.def("keyword_types", keyword_types);
  bind_meshes(module);
  bind_indexing(module);
  bind_comparing(module);
  bind_duplicates(module);
  bind_scoring(module);
  bind_jobs(module);
  bind_tasks(module);
}
