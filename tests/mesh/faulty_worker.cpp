// A worker whose importer does what the file's text says. Its unit is its process id.
#include <unistd.h>

#include <csignal>

#include "host/mesh/worker/serve.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

RawMesh obey(ModelFile& file) {
  RawMesh mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}, static_cast<double>(getpid())};
  const std::string& order = file.bytes;
  if (order == "refuse") throw DataError("no, thanks");
  if (order == "crash") raise(SIGABRT);
  if (order == "exit") _exit(1);
  if (order == "be killed") raise(SIGKILL);
  if (order == "hoard") mesh.vertices.resize(std::size_t{1} << 26);
  if (order == "ask") mesh.vertices.resize(file.read_companion("more").bytes.size());
  if (order == "ask and sleep") file.read_companion(std::to_string(getpid()));
  if (order.ends_with("sleep")) pause();
  while (order == "spin") getppid();
  return mesh;
}

}  // namespace
}  // namespace shapedex

int main() { return shapedex::serve(shapedex::obey); }
