#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <utility>

#include "emu/opencl/api.hpp"

namespace gcn::opencl {

/// What a handle points at: the loader finds the driver's functions through it.
struct HandleTarget {
  const cl_icd_dispatch* dispatch = &dispatch_table();
};

/// An object with a reference count. The host's references together count as one shared_ptr, and objects
/// hold each other by further ones, so a handle stays valid for as long as anything needs the object.
template <typename Self, typename Handle, cl_int kInvalid>
class Object : public std::enable_shared_from_this<Self> {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  /// Null for a handle that is no live object of this kind.
  static std::shared_ptr<Self> find(Handle handle) {
    const auto found = handles().objects.find(handle);
    return found != handles().objects.end() && found->second != nullptr ? found->second->shared_from_this()
                                                                        : nullptr;
  }
  static std::shared_ptr<Self> from(Handle handle, cl_int invalid = kInvalid) {
    if (auto object = find(handle)) return object;
    if (handles().objects.contains(handle)) throw released(invalid);
    throw Error{invalid,
                handle == nullptr ? "a handle is null" : "a handle is of no object of the right kind"};
  }

  static void retain(Handle handle) { from(handle)->give_to_host(); }
  static void release(Handle handle) {
    const std::shared_ptr<Object> object = from(handle);
    if (object->references_ == 0) throw released(kInvalid);
    if (--object->references_ == 0) object->held_by_host_.reset();
  }

  Handle handle() { return handle_; }
  /// The handle, with one more reference that the host must release.
  Handle give_to_host() {
    ++references_;
    held_by_host_ = this->shared_from_this();
    return handle();
  }
  cl_uint references() const { return references_; }

 protected:
  Object() : handle_(handles().take()) { handles().objects[handle_] = this; }
  ~Object() {
    handles().objects[handle_] = nullptr;
    handles().freed.push_back(handle_);
  }

 private:
  /// The loader follows a handle before the driver sees it, so even a stale one must lead here.
  struct Handles {
    static constexpr size_t kFreedBeforeReuse = 4096;

    Handle take() {
      if (freed.size() < kFreedBeforeReuse) return reinterpret_cast<Handle>(&targets.emplace_back());
      const Handle oldest = freed.front();
      freed.pop_front();
      return oldest;
    }

    std::deque<HandleTarget> targets;
    std::deque<Handle> freed;
    /// Null for those that are freed.
    std::unordered_map<Handle, Object*> objects;
  };

  static Handles& handles() {
    static Handles all;
    return all;
  }
  static Error released(cl_int code) {
    return {code, "the object has been released", false, std::is_same_v<Handle, cl_mem>};
  }

  Handle handle_;
  cl_uint references_ = 0;
  std::shared_ptr<Self> held_by_host_;
};

template <typename Pointer>
auto handle_or_null(const Pointer& object) {
  return object ? object->handle() : nullptr;
}

}  // namespace gcn::opencl
