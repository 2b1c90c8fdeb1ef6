// Files that are copies of the parts of other files.
#include <fmt/core.h>

#include "host/io/file.h"
#include "host/mesh/cad/import.h"
#include "shapedex/report.h"
#include "tests/duplicates/library.h"

namespace shapedex::testing {
namespace {

using namespace shapes;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Side by side, as on a print bed.
RawMesh plate_of(const std::vector<RawMesh>& parts) {
  RawMesh plate;
  double shift = 0;
  for (const RawMesh& part : parts) {
    const auto first = static_cast<std::uint32_t>(plate.vertices.size());
    for (const auto& [x, y, z] : part.vertices) plate.vertices.push_back({shift - y, x, z});
    for (const auto [a, b, c] : part.faces)
      plate.faces.push_back({first + a, first + b, first + c});
    shift += 20;
  }
  return plate;
}

Index index_with_parts(const Library& library) {
  update_index(library / "db.idx", {.paths = {library / "m"}, .parts = true});
  return Index(library / "db.idx");
}

Rows contained_rows(const Duplicates& found, const Index& first, const Index& second) {
  Rows rows;
  for (const DuplicatePair& pair : found.contained) {
    rows.push_back(
        fmt::format("{} {} {}", first.name(pair.a), name_of(pair.kind), second.name(pair.b)));
  }
  return rows;
}

TEST(Contained, NeitherGroupsNorMakesAnythingRedundant) {
  Library library;
  const RawMesh large = box({9, 5, 3}, 1), small = box({4, 3, 2}, 1);
  library.add("plate", plate_of({large, small, small}));
  library.add_turned("large", quartered(large));
  library.add_turned("small", small);
  library.add_turned("thicker", box({4, 3, 2.02}, 1));
  const Index index = index_with_parts(library);
  const Duplicates found = find_duplicates(index, {.allow_scaled = true});
  ASSERT_THAT(contained_rows(found, index, index),
              ElementsAre("m/large.off is contained in m/plate.off#1",
                          "m/small.off is contained in m/plate.off#2"));
  EXPECT_EQ(index.part(found.contained[1].b)->count, 2);
  EXPECT_EQ(found.groups, 0);
  EXPECT_THAT(redundant_files(index, found), IsEmpty());
}

TEST(Contained, MostOfAPlateIsNoChangedVersionOfIt) {
  Library library;
  library.add("plate", plate_of({drilled_plate(4, 2, 1, 0.4, 0.3), box({0.5, 0.4, 0.3}, 1)}));
  library.add("tag", drilled_plate(4, 2, 1, 0.4, 0.3));
  EXPECT_THAT(library.rows(), ElementsAre(::testing::EndsWith("changed")));
  const Duplicates found = find_duplicates(index_with_parts(library));
  EXPECT_EQ(found.contained.size(), 1);
  EXPECT_THAT(found.pairs, IsEmpty());

  const Duplicates across = find_duplicates(
      index_with_parts(library),
      {.against_files = {library.write("tag.off", off_text(drilled_plate(4, 2, 1, 0.4, 0.3)))}});
  EXPECT_EQ(across.contained.size(), 1);
  EXPECT_EQ(std::ranges::count(across.pairs, CopyKind::kChanged, &DuplicatePair::kind), 0);
}

TEST(CadFile, AndOneOfItsMeshesAreBothKept) {
  Library library;
  const Mesh exact(library.write("m/fixture.step", read_file(SHAPEDEX_ASSEMBLY)));
  const PreparedMesh& meshed = exact.prepared();
  RawMesh copy{{}, meshed.faces};
  for (const auto [x, y, z] : meshed.vertices)
    copy.vertices.push_back({x * meshed.unit, y * meshed.unit, z * meshed.unit});
  library.add("export", quartered(copy));
  library.add("other", copy);
  const Index index = library.index();
  EXPECT_THAT(redundant_files(index, find_duplicates(index)), ElementsAre(library / "m/other.off"));
  const Duplicates preferred = find_duplicates(index, {.prefer = {"*.off"}});
  EXPECT_EQ(preferred.groups, 1);
  EXPECT_THAT(redundant_files(index, preferred), ElementsAre(library / "m/other.off"));
}

TEST(Contained, IsFoundEitherWayAcrossIndexes) {
  Library plates, singles;
  plates.add("plate", plate_of({box({9, 5, 3}, 1), box({4, 3, 2}, 1)}));
  singles.add_turned("small", box({4, 3, 2}, 1));
  const Index of_plates = index_with_parts(plates), of_singles = singles.index();
  EXPECT_THAT(
      contained_rows(find_duplicates(of_singles, {.against = of_plates}), of_singles, of_plates),
      ElementsAre("m/small.off is contained in m/plate.off#2"));
  const Duplicates found = find_duplicates(of_plates, {.against_files = {singles / "m"}});
  EXPECT_THAT(contained_rows(found, of_plates, *found.against),
              ElementsAre("m/plate.off#2 contains m/small.off"));
  EXPECT_THAT(redundant_files(of_plates, found), IsEmpty());
}

TEST(Contained, AChangedPlateHoldsNothing) {
  Library library;
  library.add("plate", plate_of({box({9, 5, 3}, 1), box({4, 3, 2}, 1)}));
  library.add("small", box({4, 3, 2}, 1));
  const Index index = index_with_parts(library);
  library.add("plate", plate_of({box({9, 5, 4}, 1), box({4, 3, 2}, 1)}));
  const Duplicates found = find_duplicates(index);
  EXPECT_THAT(found.contained, IsEmpty());
  EXPECT_EQ(found.skipped, 1);
}

TEST(Contained, AnAssemblyIsMeshedOnceForItsIndexItsPairsAndTheirPage) {
  Library library;
  library.write("m/fixture.step", read_file(SHAPEDEX_ASSEMBLY));
  library.add_turned("block", box({9, 5, 3}, 1));
  const std::uint64_t before = cad_files_meshed();
  const Index index = index_with_parts(library);
  const Duplicates found = find_duplicates(index);
  EXPECT_THAT(contained_rows(found, index, index),
              ElementsAre("m/block.off is contained in m/fixture.step#Block"));
  Report report("Copies");
  report.add_duplicates("Copies", index, {}, found, {});
  report.write(library / "page.html", {});
  EXPECT_THAT(read_file(library / "page.html"), ::testing::HasSubstr("fixture.step#Block"));
  EXPECT_EQ(cad_files_meshed(), before + 1);
}

}  // namespace
}  // namespace shapedex::testing
