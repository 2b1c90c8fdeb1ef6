#include "host/io/fault_guard.h"

#include <sys/mman.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <mutex>

namespace shapedex {

// Entries are reused and never freed, since the handler walks them without a lock.
struct FaultGuard::Entry {
  Entry* next = nullptr;
  Entry* next_unused = nullptr;
  std::atomic<const std::byte*> data = nullptr;
  std::atomic<std::size_t> size = 0;
  std::atomic<bool> has_faulted = false;
};

namespace {

using Entry = FaultGuard::Entry;

std::atomic<Entry*> all_entries = nullptr;
std::atomic<bool> any_fault = false;
struct sigaction earlier_action {};
std::mutex unused_mutex;
Entry* unused_entries = nullptr;

bool replace_with_zeros(const void* address) {
  for (Entry* entry = all_entries; entry != nullptr; entry = entry->next) {
    const std::byte* const data = entry->data;
    const std::size_t size = entry->size;
    const auto offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(data);
    if (data == nullptr || offset >= size || data != entry->data) continue;
    entry->has_faulted = any_fault = true;  // Before any thread can see a zero.
    return mmap(const_cast<std::byte*>(data), size, PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
  }
  return false;
}

void on_bus_error(int number, siginfo_t* info, void* context) {
  const bool is_from_a_read = info->si_code > 0;
  if (is_from_a_read && replace_with_zeros(info->si_addr)) return;
  if ((earlier_action.sa_flags & SA_SIGINFO) != 0)
    return earlier_action.sa_sigaction(number, info, context);
  sigaction(number, &earlier_action, nullptr);
  if (!is_from_a_read) raise(number);  // A read is tried again by itself.
}

Entry* take_entry() {
  const std::lock_guard lock(unused_mutex);
  if (Entry* const entry = unused_entries) {
    unused_entries = entry->next_unused;
    return entry;
  }
  if (all_entries == nullptr) {
    struct sigaction action {};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGBUS, &action, &earlier_action);
  }
  return all_entries = new Entry{.next = all_entries};
}

void give_back(Entry* entry) {
  entry->data = nullptr;
  const std::lock_guard lock(unused_mutex);
  entry->next_unused = unused_entries;
  unused_entries = entry;
}

}  // namespace

FaultGuard::FaultGuard(std::span<const std::byte> mapping) : entry_(take_entry(), give_back) {
  entry_->has_faulted = false;
  entry_->size = mapping.size();
  entry_->data = mapping.data();
}

bool FaultGuard::has_faulted() const { return entry_->has_faulted; }

bool FaultGuard::any_has_faulted() { return any_fault; }

}  // namespace shapedex
