#pragma once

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
    const auto found = live().find(handle);
    return found != live().end() ? found->second->shared_from_this() : nullptr;
  }
  static std::shared_ptr<Self> from(Handle handle, cl_int invalid = kInvalid) {
    auto object = find(handle);
    require(object != nullptr, invalid);
    return object;
  }

  static void retain(Handle handle) { from(handle)->give_to_host(); }
  static void release(Handle handle) {
    const std::shared_ptr<Object> object = from(handle);
    require(object->references_ > 0, kInvalid);
    if (--object->references_ == 0) object->held_by_host_.reset();
  }

  Handle handle() { return reinterpret_cast<Handle>(&target_); }
  /// The handle, with one more reference that the host must release.
  Handle give_to_host() {
    ++references_;
    held_by_host_ = this->shared_from_this();
    return handle();
  }
  cl_uint references() const { return references_; }

 protected:
  Object() { live()[handle()] = this; }
  ~Object() { live().erase(handle()); }

 private:
  static std::unordered_map<Handle, Object*>& live() {
    static auto* const objects = new std::unordered_map<Handle, Object*>;
    return *objects;
  }

  HandleTarget target_;
  cl_uint references_ = 0;
  std::shared_ptr<Self> held_by_host_;
};

template <typename Pointer>
auto handle_or_null(const Pointer& object) {
  return object ? object->handle() : nullptr;
}

}  // namespace gcn::opencl
