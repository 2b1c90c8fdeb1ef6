#include "host/io/this_code.h"

#include <dlfcn.h>
#include <link.h>

namespace shapedex {

// For the main program the loader knows only argv[0], and gives it an empty name here.
std::filesystem::path file_of_this_code() {
  Dl_info symbol{};
  link_map* module = nullptr;
  dladdr1(reinterpret_cast<void*>(&file_of_this_code), &symbol, reinterpret_cast<void**>(&module),
          RTLD_DL_LINKMAP);
  const bool is_library = module != nullptr && module->l_name[0] != '\0';
  std::error_code unknown;
  return std::filesystem::weakly_canonical(is_library ? module->l_name : "/proc/self/exe", unknown);
}

}  // namespace shapedex
