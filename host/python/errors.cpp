// The library's errors as Python's, and back.
#include "host/python/values.h"

namespace shapedex::python {
namespace {

nb::object python_class(const char* name) {
  return nb::module_::import_("shapedex.errors").attr(name);
}

// Calls `visit(error, name)` with a null pointer to each kind of error, the most general last.
template <class Visit>
bool any_kind(const Visit& visit) {
  return visit(static_cast<DataError*>(nullptr), "DataError") ||
         visit(static_cast<FileError*>(nullptr), "FileError") ||
         visit(static_cast<UsageError*>(nullptr), "UsageError") ||
         visit(static_cast<DeviceError*>(nullptr), "DeviceError") ||
         visit(static_cast<Cancelled*>(nullptr), "Cancelled") ||
         visit(static_cast<ClusterError*>(nullptr), "ClusterError") ||
         visit(static_cast<Error*>(nullptr), "Error");
}

}  // namespace

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      any_kind([&]<class Kind>(Kind*, const char* name) {
        if (dynamic_cast<const Kind*>(&error) == nullptr) return false;
        PyErr_SetObject(python_class(name).ptr(), text_of(error.what()).ptr());
        return true;
      });
    }
  });
}

void throw_from_cluster(const nb::python_error& error) {
  const std::string message = bytes_of_text(nb::str(error.value()));
  any_kind([&]<class Kind>(Kind*, const char* name) {
    if (error.matches(python_class(name))) throw Kind(message);
    return false;
  });
  throw ClusterError(std::string("the cluster failed: ") + nb::inst_name(error.value()).c_str() +
                     ": " + message);
}

}  // namespace shapedex::python
