// The protocol between the library and a worker process, over a local stream socket:
//
//   worker:  kHello          the protocol's version
//   library: kImport         WorkerLimits, then kBytes with the name and kBytes with the model
//   worker:  kReference      a companion it needs, any number of times
//   library:   kBytes        its bytes; if it cannot be read, the worker is stopped
//   worker:  kMesh           metres per unit, then kBytes each with the vertices, the faces, the
//                            objects as SentObject, and all their names;
//            or kRefusal     why not
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <span>

namespace shapedex {

/// Both grow with the size of the model and of its companions.
struct WorkerLimits {
  /// Processor time, so that a busy or suspended machine does not make a file look broken.
  double seconds = 20;
  double seconds_per_megabyte = 2;
  std::uint64_t bytes = std::uint64_t{2} << 30;
  std::uint64_t bytes_per_byte = 200;  ///< Draco packs a triangle into a byte or two.

  [[nodiscard]] double seconds_for(std::uint64_t size) const {
    return seconds + seconds_per_megabyte * static_cast<double>(size) / 1e6;
  }
  [[nodiscard]] std::uint64_t bytes_for(std::uint64_t size) const {
    return bytes + bytes_per_byte * size;
  }
};

/// A RawObject, with the length of its name.
struct SentObject {
  std::uint32_t name_bytes, first_face, end_face, count;
};

class WorkerChannel {
 public:
  enum class Kind : std::uint64_t { kHello, kImport, kReference, kMesh, kRefusal, kBytes };

  struct Head {
    Kind kind;
    std::uint64_t size;
  };

  /// The other side has gone, or has broken the protocol.
  struct Broken : std::exception {
    explicit Broken(bool has_hung_up = false) : has_hung_up(has_hung_up) {}
    bool has_hung_up;
  };
  struct TimedOut : std::exception {};

  static constexpr std::uint64_t kVersion = 2;
  static constexpr int kWorkerDescriptor = 3;

  explicit WorkerChannel(int descriptor) : descriptor_(descriptor) {}
  WorkerChannel(const WorkerChannel&) = delete;
  ~WorkerChannel();

  /// How long one wait for the other side may take. At first there is no limit.
  void set_timeout(std::chrono::duration<double> timeout) const;

  template <class Container>
  void send(Kind kind, const Container& items) const {
    send_bytes(kind, std::as_bytes(std::span(items)));
  }
  template <class T>
  void send_value(Kind kind, const T& value) const {
    send(kind, std::span(&value, 1));
  }

  [[nodiscard]] Head receive_head() const;
  /// The body that follows `head`, as a string or vector of at most `most` items.
  template <class Container>
  [[nodiscard]] Container receive(const Head& head, Kind expected,
                                  std::uint64_t most = UINT64_MAX) const {
    constexpr std::size_t kItemBytes = sizeof(typename Container::value_type);
    if (head.kind != expected || head.size % kItemBytes != 0 || head.size / kItemBytes > most) {
      throw Broken();
    }
    Container items;
    items.resize(head.size / kItemBytes);
    receive_bytes(std::as_writable_bytes(std::span(items)));
    return items;
  }
  template <class T>
  [[nodiscard]] T receive_value(const Head& head, Kind expected) const {
    if (head.kind != expected || head.size != sizeof(T)) throw Broken();
    T value{};
    receive_bytes(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

 private:
  void send_bytes(Kind kind, std::span<const std::byte> body) const;
  void receive_bytes(std::span<std::byte> into) const;

  int descriptor_;
};

}  // namespace shapedex
