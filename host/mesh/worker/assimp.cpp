#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/scene.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <cmath>
#include <map>

#include "host/mesh/formats.h"
#include "host/mesh/worker/importers.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// Serves Assimp the model and the files that hold more of its geometry, and nothing else.
class ModelFolder final : public Assimp::IOSystem {
 public:
  ModelFolder(const ModelFile& file, std::string name) : file_(&file), name_(std::move(name)) {}

  bool Exists(const char* path) const override { return find(path) != nullptr; }
  [[nodiscard]] char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* path, const char* /*mode*/) override {
    const std::string* bytes = find(path);
    if (bytes == nullptr) return nullptr;
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes->data()),
                                      bytes->size());
  }
  void Close(Assimp::IOStream* stream) override { delete stream; }

 private:
  [[nodiscard]] const std::string* find(std::string path) const {
    while (path.starts_with("./")) path.erase(0, 2);
    if (path == name_) return &file_->bytes;
    const bool is_buffer = has_ending(name_, ".gltf .glb ") && has_ending(path, ".bin ");
    const bool is_model =
        has_ending(name_, ".lws .mdl .x3d .3d .uc ") && format_of(path) != nullptr;
    if (!is_buffer && !is_model) return nullptr;
    if (!companions_.contains(path)) companions_.emplace(path, file_->read_companion(path).bytes);
    return &companions_.at(path);
  }

  const ModelFile* file_;
  std::string name_;
  mutable std::map<std::string, std::string> companions_;
};

// Notes the first warning that some of the shape is lost. Assimp has one logger to a process.
class LossLog final : public Assimp::LogStream {
 public:
  explicit LossLog(std::string& loss) : loss_(&loss) {}

  void write(const char* message) override {
    const std::string_view line(message);
    if (!loss_->empty() || !warns_of_lost_shape(line)) return;
    const std::string_view text = line.substr(line.find(": ") + 2);  // After "Warn, T0: ".
    *loss_ = text.substr(0, text.find('\n'));
  }

 private:
  std::string* loss_;
};

const aiScene& import_all_or_fail(Assimp::Importer& importer, const std::string& name) {
  std::string loss;
  Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)
      ->attachStream(new LossLog(loss), Assimp::Logger::Warn | Assimp::Logger::Err);
  const aiScene* scene = importer.ReadFile("./" + name, 0);  // Some importers need a folder.
  Assimp::DefaultLogger::kill();
  if (!loss.empty()) throw DataError("Assimp cannot read all of it: " + loss);
  if (scene != nullptr) return *scene;
  const std::string_view reason = importer.GetErrorString();
  if (reason.find("bad_alloc") != std::string_view::npos) throw std::bad_alloc();
  throw DataError("Assimp cannot read it: " + std::string(reason.substr(0, reason.find('\n'))));
}

// The type of this entry depends on Assimp's version.
double fbx_metres_per_unit(const aiScene& scene) {
  if (scene.mMetaData == nullptr) return 0;
  float single = 0;
  double centimetres = 0;
  if (scene.mMetaData->Get("UnitScaleFactor", single)) centimetres = single;
  scene.mMetaData->Get("UnitScaleFactor", centimetres);
  return centimetres / 100;
}

void leave_out_all_but_shape(Assimp::Importer& importer) {
  for (const char* setting :
       {AI_CONFIG_IMPORT_NO_SKELETON_MESHES, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION,
        AI_CONFIG_IMPORT_MD5_NO_ANIM_AUTOLOAD}) {
    importer.SetPropertyBool(setting, true);
  }
  for (const char* setting :
       {AI_CONFIG_IMPORT_FBX_READ_MATERIALS, AI_CONFIG_IMPORT_FBX_READ_TEXTURES,
        AI_CONFIG_IMPORT_FBX_READ_CAMERAS, AI_CONFIG_IMPORT_FBX_READ_LIGHTS,
        AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS}) {
    importer.SetPropertyBool(setting, false);
  }
}

}  // namespace

RawMesh read_with_assimp(ModelFile& file) {
  const std::string name(base_name(file.name));
  double metres = repair_for_assimp(name, file.bytes);
  Assimp::Importer importer;
  leave_out_all_but_shape(importer);
  importer.SetIOHandler(new ModelFolder(file, name));
  const aiScene& scene = import_all_or_fail(importer, name);
  if (has_ending(name, ".fbx ")) metres = fbx_metres_per_unit(scene);
  RawMesh mesh = flatten_assimp_scene(scene, name);
  mesh.metres_per_unit = std::isnormal(metres) && metres > 0 ? metres : 0;
  return mesh;
}

}  // namespace shapedex
