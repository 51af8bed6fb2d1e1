// The exchange that ds_read_*_tr_* makes after each lane has read at its own address.
#pragma once

#include <span>

#include "emu/state/lanes.hpp"

namespace gcn::emu {

/// `registers` hold each lane's elements of `element_bits` bits, packed from the low end. Within each row of
/// 16 lanes they are taken as a matrix of 16 columns, and lane l gets column l.
void transpose_elements(std::span<Lanes> registers, unsigned element_bits);

}  // namespace gcn::emu
