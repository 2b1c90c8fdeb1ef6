#include <fmt/core.h>

#include <Message.hxx>
#include <Standard_OutOfMemory.hxx>
#include <cstdlib>

#include "host/mesh/cad/occt/importers.h"
#include "host/mesh/cad/step.h"
#include "host/mesh/formats.h"
#include "host/mesh/worker/serve.h"
#include "shapedex/error.h"

namespace shapedex::occt {
namespace {

RawMesh import_model(ModelFile& file) try {
  return format_of(file.name)->reader == Reader::kIges ? read_iges(file.bytes)
                                                       : step::read(file, mesh_step_body);
} catch (const Standard_OutOfMemory&) {
  throw std::bad_alloc();
} catch (const Standard_Failure& failure) {
  throw DataError(fmt::format("Open CASCADE cannot read all of it: {} {}",
                              failure.DynamicType()->Name(), failure.GetMessageString()));
}

}  // namespace
}  // namespace shapedex::occt

int main() {
  // These name files of rules for healing shapes, and a mesh must not depend on the user's shell.
  for (const char* setting :
       {"CSF_STEPDefaults", "CSF_STEPUserDefaults", "CSF_IGESDefaults", "CSF_IGESUserDefaults"}) {
    unsetenv(setting);
  }
  Message::DefaultMessenger()->ChangePrinters().Clear();
  return shapedex::serve(shapedex::occt::import_model);
}
