// What the library throws. It never prints or exits.
#pragma once

#include <stdexcept>

namespace shapedex {

class Error : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A mesh, recipe, label file, matrix or index holds something wrong.
class DataError : public Error {
  using Error::Error;
};

/// The system would not read or write a file. The same call may work later.
class FileError : public Error {
  using Error::Error;
};

/// The caller asked for something that cannot be.
class UsageError : public Error {
  using Error::Error;
};

/// A GPU is missing or has failed.
class DeviceError : public Error {
  using Error::Error;
};

/// The caller's progress callback asked to stop.
class Cancelled : public Error {
  using Error::Error;
};

}  // namespace shapedex
