// Open CASCADE can follow this structure too, but in time that grows with the square of the
// instances, and it gives names only through libraries that load OpenGL.
#include "host/mesh/cad/step_products.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "host/io/text.h"
#include "host/mesh/cad/step_placement.h"
#include "host/mesh/cad/step_triangles.h"
#include "host/mesh/formats.h"
#include "shapedex/error.h"

namespace shapedex::step {
namespace {

constexpr std::string_view kRelationship = "REPRESENTATION_RELATIONSHIP";
constexpr std::string_view kTransformed = "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION";

bool is_solid(const Entity& item) {
  return item.is("MANIFOLD_SOLID_BREP") || item.is("BREP_WITH_VOIDS") || item.is("FACETED_BREP");
}

bool is_definition(const Entity& entity) {
  return entity.type() == "PRODUCT_DEFINITION" ||
         entity.type() == "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS";
}

bool is_occurrence(const Entity& entity) {
  return entity.is("NEXT_ASSEMBLY_USAGE_OCCURRENCE") ||
         entity.is("QUANTIFIED_ASSEMBLY_COMPONENT_USAGE");
}

std::string name_in(const Value& field) {
  std::string name(trimmed(field.string()));
  return name == "NONE" ? "" : name;
}

// A set of items, with the unit and the frame that they share.
struct Representation {
  std::set<Id> items;
  Id context = 0;
  double declared_unit = 0;
  std::vector<Id> related;           // Further representations of the same thing.
  std::optional<std::size_t> owner;  // The first product that it belongs to.

  [[nodiscard]] double unit() const { return declared_unit > 0 ? declared_unit : 1; }
};

class ProductReader {
 public:
  explicit ProductReader(const Exchange& file) : file_(file) {}

  Products read() && {
    for (const Entity& entity : file_.entities()) note(entity);
    for (const Entity* link : of_kind_[kShape]) add_shape(link->fields());
    join_related_representations();
    for (const Entity* link : of_kind_[kOccurrence]) add_occurrence(link->fields());
    for (const Entity* link : of_kind_[kRelation]) {
      if (link->is(kTransformed) && !of_occurrences_.contains(link->id)) add_placement(*link);
    }
    if (sources_.empty()) {
      for (const Entity* representation : of_kind_[kAny]) owner_of(representation->id);
    }
    // Mapped items add products on the way.
    for (std::size_t product = 0; product < found_.all.size(); ++product) add_items(product);
    add_other_files();
    for (const auto& [product, source] : sources_) {
      if (!found_.all[product].is_root || found_.millimetres_per_unit > 0) continue;
      for (const Id id : source.representations) {
        if (found_.millimetres_per_unit == 0) found_.millimetres_per_unit = at(id).declared_unit;
      }
    }
    return std::move(found_);
  }

 private:
  enum Kind {
    kShape,
    kOccurrence,
    kRelation,
    kAny,
    kDocument,
    kReference,
    kLocation,
    kEquivalence,
    kKinds
  };

  struct Source {
    std::vector<Id> representations;
    std::vector<Id> of_aspects;    // Mostly faces of its solids again, that carry tolerances.
    std::set<std::size_t> placed;  // The products that its occurrences place.
  };

  void note(const Entity& entity) {
    const std::string_view type = entity.type();
    const auto add = [&](Kind kind) { of_kind_[kind].push_back(&entity); };
    if (type == "SHAPE_DEFINITION_REPRESENTATION") add(kShape);
    if (type == "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION") {
      add(kOccurrence);
      of_occurrences_.insert(entity.fields()[0].id());
    }
    if (entity.is("SHAPE_REPRESENTATION_RELATIONSHIP")) add(kRelation);
    if (type.ends_with("_SHAPE_REPRESENTATION") || type == "SHAPE_REPRESENTATION") add(kAny);
    if (type == "APPLIED_DOCUMENT_REFERENCE" || type.ends_with("_WITH_ASSOCIATED_DOCUMENTS"))
      add(kReference);
    if (type == "DOCUMENT" || type == "DOCUMENT_FILE") add(kDocument);
    if (type == "DOCUMENT_PRODUCT_EQUIVALENCE") add(kEquivalence);
    if (type == "APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT") add(kLocation);
  }

  Representation& at(Id id) {
    const auto [place, is_new] = representations_.try_emplace(id);
    Representation& representation = place->second;
    if (!is_new) return representation;
    const Value fields = file_.at(id).fields("REPRESENTATION");
    for (const Value& item : fields[1].list()) {
      if (!item.is_unset()) representation.items.insert(item.id());
    }
    representation.context = fields[2].id();
    representation.declared_unit = millimetres_per_unit(file_, file_.at(representation.context));
    return representation;
  }

  std::size_t product_of(const Entity& definition) {
    const auto [place, is_new] = products_.try_emplace(definition.id, found_.all.size());
    if (is_new) {
      const Entity& formation = file_.at(definition.fields("PRODUCT_DEFINITION")[2]);
      const Value fields = file_.at(formation.fields("PRODUCT_DEFINITION_FORMATION")[2]).fields();
      found_.all.emplace_back().name = name_in(fields[name_in(fields[1]).empty() ? 0 : 1]);
    }
    return place->second;
  }

  void give(std::size_t product, Id representation) {
    sources_[product].representations.push_back(representation);
    if (!at(representation).owner) at(representation).owner = product;
  }

  // A representation that belongs to no product becomes one.
  std::size_t owner_of(Id representation) {
    if (const auto owner = at(representation).owner) return *owner;
    found_.all.emplace_back().name = name_in(file_.at(representation).fields("REPRESENTATION")[0]);
    give(found_.all.size() - 1, representation);
    join_related(found_.all.size() - 1);
    return found_.all.size() - 1;
  }

  // What a PRODUCT_DEFINITION_SHAPE or a SHAPE_ASPECT is of.
  const Entity& subject_of(const Entity& property) const {
    return file_.at(property.fields("PROPERTY_DEFINITION")[2]);
  }

  void add_shape(const Value& link) {
    const Entity& property = file_.at(link[0]);
    if (!link[1].is_reference() || property.type().empty()) return;
    if (!property.fields()[2].is_reference()) return;
    const Entity& subject = subject_of(property);
    if (is_definition(subject)) {
      give(product_of(subject), link[1].id());
    } else if (is_occurrence(subject)) {  // AP203 may place a part by a mapped item in it.
      const Entity& assembly = file_.at(subject.fields("PRODUCT_DEFINITION_RELATIONSHIP")[3]);
      const auto is_mapped = [&](Id item) { return file_.at(item).is("MAPPED_ITEM"); };
      if (std::ranges::any_of(at(link[1].id()).items, is_mapped))
        give(product_of(assembly), link[1].id());
    } else if (subject.type() == "SHAPE_ASPECT") {
      const Entity& whole = subject_of(subject_of(subject));
      if (is_definition(whole)) sources_[product_of(whole)].of_aspects.push_back(link[1].id());
    }
  }

  static std::pair<Id, Id> sides_of(const Entity& relationship) {
    const Value fields = relationship.fields(kRelationship);
    return {fields[2].id(), fields[3].id()};
  }

  void join_related_representations() {
    for (const Entity* link : of_kind_[kRelation]) {
      if (link->is(kTransformed) || of_occurrences_.contains(link->id)) continue;
      const auto [one, other] = sides_of(*link);
      at(one).related.push_back(other);
      at(other).related.push_back(one);
    }
    for (const auto& entry : sources_) {
      for (const Id id : entry.second.representations) defining_.insert(id);
    }
    for (const auto& entry : sources_) join_related(entry.first);
  }

  // Two products may share one body, which does not make either a piece of the other.
  void join_related(std::size_t product) {
    std::vector<Id>& own = sources_[product].representations;
    const std::size_t direct = own.size();
    std::set<Id> seen(own.begin(), own.end());
    for (std::size_t i = 0; i < own.size(); ++i) {
      for (const Id next : at(own[i]).related) {
        if ((i < direct || !defining_.contains(next)) && seen.insert(next).second)
          give(product, next);
      }
    }
  }

  // From the first representation's frame to the second's.
  Transform transform_of(const Entity& relationship) {
    if (!relationship.is(kTransformed)) return Transform::Identity();
    const auto [first, second] = sides_of(relationship);
    const Representation &from = at(first), &to = at(second);
    const Entity& how = file_.at(relationship.fields(kTransformed)[0]);
    if (!how.is("ITEM_DEFINED_TRANSFORMATION")) return frame_of(file_, how, to.unit());
    Id origin = how.fields()[2].id();
    Id target = how.fields()[3].id();
    const bool is_in_order = from.items.contains(origin) && to.items.contains(target);
    if (!is_in_order && from.items.contains(target) && to.items.contains(origin))
      std::swap(origin, target);
    return frame_of(file_, file_.at(target), to.unit()) *
           frame_of(file_, file_.at(origin), from.unit()).inverse();
  }

  void place(std::size_t assembly, std::size_t product, const Transform& transform) {
    found_.all[assembly].instances.push_back({product, transform});
    found_.all[product].is_root = false;
  }

  void add_occurrence(const Value& link) {
    const Entity& relationship = file_.at(link[0]);
    const Entity& occurrence = subject_of(file_.at(link[1]));
    if (!is_occurrence(occurrence)) return;
    const Value fields = occurrence.fields("PRODUCT_DEFINITION_RELATIONSHIP");
    const std::size_t assembly = product_of(file_.at(fields[3]));
    const std::size_t product = product_of(file_.at(fields[4]));
    const auto [first, second] = sides_of(relationship);
    // The part should come first, but some writers have it second.
    const bool is_reversed =
        at(first).owner != product && (at(first).owner == assembly || at(second).owner == product);
    const Id shape = is_reversed ? second : first;
    if (!at(shape).owner) {
      give(product, shape);
      join_related(product);
    }
    const Transform transform = transform_of(relationship);
    place(assembly, product, is_reversed ? transform.inverse() : transform);
    sources_[assembly].placed.insert(product);
  }

  void add_placement(const Entity& relationship) {
    const auto [first, second] = sides_of(relationship);
    const bool is_reversed = at(first).owner && !at(second).owner;
    const std::size_t whole = owner_of(is_reversed ? first : second);
    const std::size_t piece = owner_of(is_reversed ? second : first);
    const Transform transform = transform_of(relationship);
    if (whole != piece) place(whole, piece, is_reversed ? transform.inverse() : transform);
  }

  void add_mapped_item(std::size_t product, const Entity& item, double unit) {
    const Value map = file_.at(item.fields()[1]).fields();
    const std::size_t piece = owner_of(map[1].id());
    if (piece == product || sources_[product].placed.contains(piece)) return;
    place(product, piece,
          frame_of(file_, file_.at(item.fields()[2]), unit) *
              frame_of(file_, file_.at(map[0]), at(map[1].id()).unit()).inverse());
  }

  [[nodiscard]] bool is_surface(const Entity& item) const {
    if (!item.is("GEOMETRIC_SET")) {
      return item.type().ends_with("_BASED_SURFACE_MODEL") || item.is("ADVANCED_FACE") ||
             item.is("FACE_SURFACE");
    }
    const auto is_bounded_surface = [&](const Value& element) {
      const Entity& entity = file_.at(element);
      return entity.is("BOUNDED_SURFACE") || entity.type().starts_with("B_SPLINE_SURFACE") ||
             entity.is("CURVE_BOUNDED_SURFACE") || entity.is("RECTANGULAR_TRIMMED_SURFACE");
    };
    return !item.type().empty() && std::ranges::any_of(item.fields()[1].list(), is_bounded_surface);
  }

  // Leaves out the items in `seen`, and adds the rest to it.
  std::vector<Body> bodies_in(Id id, std::size_t product, std::set<Id>& seen) {
    const Representation& representation = at(id);
    const Body empty{"", {}, representation.context, representation.unit()};
    Body surfaces = empty;
    Body triangles = empty;
    triangles.is_tessellated = true;
    std::vector<Body> bodies;
    for (const Id number : representation.items) {
      if (!seen.insert(number).second) continue;
      const Entity& item = file_.at(number);
      const std::string_view type = item.type();
      if (is_solid(item) || type == "TESSELLATED_SOLID") {
        bodies.push_back({name_in(item.fields("REPRESENTATION_ITEM")[0]),
                          {number},
                          empty.context,
                          empty.millimetres_per_unit,
                          !is_solid(item)});
      } else if (is_tessellated(item)) {
        triangles.items.push_back(number);
      } else if (is_surface(item)) {
        surfaces.items.push_back(number);
      } else if (type == "MAPPED_ITEM") {
        add_mapped_item(product, item, representation.unit());
      } else if (type.ends_with("_SOLID") || type.ends_with("_SHELL") || type == "SOLID_REPLICA") {
        throw DataError(fmt::format("entity #{} is a {}, which cannot be read", number, type));
      } else if (type.starts_with("GEOMETRIC_") || type.ends_with("_WIREFRAME_MODEL")) {
        found_.has_curves = true;
      }
    }
    for (Body* loose : {&surfaces, &triangles}) {
      if (!loose->items.empty()) bodies.push_back(std::move(*loose));
    }
    return bodies;
  }

  // AP242 may give a part twice, exactly and as triangles. Triangles count too only where they are
  // listed beside the exact items, and name none as their original.
  void add_items(std::size_t product) {
    const auto is_exact = [](const Body& body) { return !body.is_tessellated; };
    const auto is_linked = [&](const Body& body) {
      const Entity& item = file_.at(body.items[0]);
      return (item.type() == "TESSELLATED_SOLID" || item.type() == "TESSELLATED_SHELL") &&
             item.fields()[2].is_reference();
    };
    std::set<Id> seen;
    std::vector<Body> bodies, fallback;
    for (const Id id : sources_[product].representations) {
      std::vector<Body> found = bodies_in(id, product, seen);
      const bool has_exact = std::ranges::any_of(found, is_exact);
      for (Body& body : found) {
        const bool counts = is_exact(body) || (has_exact && !is_linked(body));
        (counts ? bodies : fallback).push_back(std::move(body));
      }
    }
    if (bodies.empty()) bodies = std::move(fallback);
    const bool has_shape = !bodies.empty() || !found_.all[product].instances.empty();
    for (const Id id : sources_[product].of_aspects) {
      if (has_shape) break;
      std::ranges::move(bodies_in(id, product, seen), std::back_inserter(bodies));
    }
    found_.all[product].bodies = std::move(bodies);
  }

  // The name of the model file that each document stands for, if it does.
  [[nodiscard]] std::map<Id, std::string> files_by_document() const {
    std::map<Id, std::string> files;
    const auto offer = [&](Id document, const std::string& name) {
      if (format_of(name) != nullptr) files.try_emplace(document, name);
    };
    for (const Entity* link : of_kind_[kLocation]) {
      for (const Value& document : link->fields()[3].list())
        offer(document.id(), link->fields()[0].string());
    }
    for (const Entity* document : of_kind_[kDocument]) {
      for (const int field : {0, 1}) offer(document->id, document->fields()[field].string());
    }
    // A document may be a product in its own right, whose version lists the file.
    for (const Entity* link : of_kind_[kReference]) {
      if (!is_definition(*link)) continue;
      for (const Value& document : link->fields()[4].list())
        offer(link->fields()[2].id(), files.contains(document.id()) ? files[document.id()] : "");
    }
    for (const Entity* link : of_kind_[kEquivalence]) {
      const Id version = link->fields()[3].id();
      offer(link->fields()[2].id(), files.contains(version) ? files[version] : "");
    }
    return files;
  }

  // An assembly may be saved as a file for each part.
  void add_other_files() {
    const std::map<Id, std::string> files = files_by_document();
    const auto add = [&](Id definition, Id document) {
      if (!products_.contains(definition) || !files.contains(document)) return;
      Product& product = found_.all[products_.at(definition)];
      if (product.bodies.empty() && product.instances.empty() && product.file.empty())
        product.file = files.at(document);
    };
    for (const Entity* link : of_kind_[kReference]) {
      const Value fields = link->fields();
      if (is_definition(*link)) {
        for (const Value& document : fields[4].list()) add(link->id, document.id());
      } else {
        for (const Value& subject : fields[2].list()) add(subject.id(), fields[0].id());
      }
    }
  }

  const Exchange& file_;
  Products found_;
  std::array<std::vector<const Entity*>, kKinds> of_kind_;
  std::set<Id> of_occurrences_;  // Relationships that place a product in an assembly.
  std::set<Id> defining_;        // Representations that a product names itself.
  std::map<Id, Representation> representations_;
  std::map<Id, std::size_t> products_;  // By definition.
  std::map<std::size_t, Source> sources_;
};

}  // namespace

Products products_of(const Exchange& file) { return ProductReader(file).read(); }

}  // namespace shapedex::step
