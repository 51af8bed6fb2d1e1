#include "emu/check/races/record_store.hpp"

namespace gcn::check {

void RecordStore::clear() {
  records_.clear();
  shared_.clear();
  tables_.clear();
  free_record_ = free_shared_ = latest_shared_ = 0;
}

bool RecordStore::add_shared(LineRecords& line, const Record& added, unsigned dword, unsigned lane) {
  // Enough for a store and two loads of each dword. One dword with many more would not be worth a table each.
  constexpr unsigned kMostTables = 3;
  constexpr uint32_t kMostShared = (1U << 26) - 1;
  if (shared_.size() == kMostShared) return false;
  uint32_t* link = &line.first_table;
  for (unsigned count = 1; *link != 0 && emu::has_lane(table(*link).used, dword); ++count) {
    if (count == kMostTables) return false;
    link = &table(*link).next;
  }
  if (*link == 0) {
    tables_.add() = {};
    *link = tables_.size();
  }
  if (latest_shared_ == 0 || !shared(latest_shared_).is_like(added)) {
    latest_shared_ = take_free(shared_, free_shared_);
    shared(latest_shared_) = added;
    shared(latest_shared_).next = 0;
  }
  ++shared(latest_shared_).next;
  table(*link).used |= uint64_t{1} << dword;
  table(*link).cells[dword] = {latest_shared_, lane};
  return true;
}

void RecordStore::release_shared(uint32_t number) {
  if (--shared(number).next != 0) return;
  shared(number).next = std::exchange(free_shared_, number);
  if (number == latest_shared_) latest_shared_ = 0;
}

LineRecords RecordStore::copy_of(const LineRecords& line) {
  LineRecords copy;
  uint32_t* link = &copy.newest;
  for (uint32_t number = line.newest; number != 0; number = record(number).next) {
    *link = take_free(records_, free_record_);
    record(*link) = record(number);
    link = &record(*link).next;
  }
  link = &copy.first_table;
  for (uint32_t number = line.first_table; number != 0; number = table(number).next) {
    Table& added = tables_.add() = table(number);
    emu::for_each_lane(added.used, [&](unsigned dword) { ++shared(added.cells[dword].shared).next; });
    *link = tables_.size();
    link = &added.next;
  }
  return copy;
}

}  // namespace gcn::check
