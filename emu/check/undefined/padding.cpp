#include "emu/check/undefined/padding.hpp"

namespace gcn::check {
namespace {

/// Where nothing is known but the store: padding follows a member in its dword, or fills the dword.
bool looks_like_padding(const UndefinedByte& byte, bool may_fill_dword) {
  const unsigned in_dword = byte.address % 4;
  if (in_dword > byte.place) return byte.defined != 0;
  const uint32_t defined = (byte.defined >> (byte.place - in_dword)) & 0xf;
  return defined == 0 ? may_fill_dword && byte.defined != 0 : (defined & 1) != 0;
}

}  // namespace

bool may_be_padding(const UndefinedByte& byte, const BufferFacts& buffer) {
  using Kind = Pointee::Kind;
  const Pointee& pointee = buffer.pointee;
  const uint64_t offset = byte.address - pointee.begin;
  if (pointee.kind == Kind::triples && offset / pointee.number_bytes % 4 == 3) return true;
  if (!pointee.layout.empty()) {
    const char use = pointee.layout[offset % pointee.layout.size()];
    if (use != emu::NamedPointee::kEither) return use == emu::NamedPointee::kPadding;
  }
  const Origin& origin = byte.taint.origin;
  if (origin.computed || byte.taint.bits != 0xff) return false;
  if (byte.stored == Stored::structure) return true;
  const bool from_register = origin.kind == Origin::Kind::registers;
  switch (pointee.kind) {
    case Kind::untyped: return !from_register && looks_like_padding(byte, false);
    case Kind::bytes: return looks_like_padding(byte, true);
    // A pointer may be cast to one to triples, whose fourth part the compiler takes from any register.
    case Kind::numbers: return from_register && byte.defined != 0;
    case Kind::triples: return false;
    default: return byte.defined != 0 || byte.stored != Stored::numbers;
  }
}

}  // namespace gcn::check
