find_package(meshoptimizer REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

shapedex_folder(host/server PLUMBING USES
  Eigen3::Eigen meshoptimizer::meshoptimizer ${NETTLE_LIBRARY} PkgConfig::HTTPLIB TBB::tbb
  ${UTF8PROC_LIBRARY})
shapedex_embed(shapedex_server server kSchemas schemas.json)
shapedex_embed(shapedex_server server kStyle page/style.css)
shapedex_embed(shapedex_server server kScripts page/api.js page/cards.js page/library.js
  page/search.js page/groups.js page/review.js page/main.js)
