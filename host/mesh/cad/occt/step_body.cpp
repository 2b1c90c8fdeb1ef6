#include <Interface_Check.hxx>
#include <STEPControl_Reader.hxx>
#include <StepData_StepModel.hxx>
#include <StepShape_FaceBound.hxx>
#include <StepShape_FaceSurface.hxx>
#include <StepShape_Loop.hxx>
#include <TCollection_HAsciiString.hxx>
#include <TransferBRep.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <sstream>

#include "host/mesh/cad/occt/importers.h"
#include "shapedex/error.h"

namespace shapedex::occt {
namespace {

// The translator goes on without a face, or one of its outlines, that it cannot make.
bool is_translated(const Handle(StepShape_FaceSurface) & face,
                   const Handle(Transfer_TransientProcess) & process) {
  if (TransferBRep::ShapeResult(process, face).IsNull()) return false;
  for (int i = 1; i <= face->NbBounds(); ++i) {
    const Handle(StepShape_FaceBound) bound = face->BoundsValue(i);
    if (bound.IsNull() || bound->Bound().IsNull()) return false;
    const Handle(Interface_Check) check = process->Check(bound->Bound());
    if (check->Complies(new TCollection_HAsciiString("not mapped"), 1, Interface_CheckAny))
      return false;
  }
  return true;
}

}  // namespace

RawMesh mesh_step_body(const std::string& text) {
  STEPControl_Reader reader;
  std::istringstream stream(text);
  if (reader.ReadStream("body", stream) != IFSelect_RetDone)
    throw DataError("its entities are malformed");
  reader.TransferOne(1);
  const Handle(StepData_StepModel) model = reader.StepModel();
  const auto process = reader.WS()->TransferReader()->TransientProcess();
  int faces = 0;
  int failed = 0;
  for (int i = 1; i <= model->NbEntities(); ++i) {
    const auto face = Handle(StepShape_FaceSurface)::DownCast(model->Value(i));
    if (face.IsNull()) continue;
    ++faces;
    if (!is_translated(face, process)) ++failed;
  }
  require_all_faces(failed, faces);
  if (reader.NbShapes() == 0) throw DataError("its faces cannot be meshed");
  return mesh_body(reader.OneShape());
}

}  // namespace shapedex::occt
